"""Average precision, the interpolated area, their band and comparison, and gain."""

from dataclasses import replace
from functools import cache

import numpy as np

import rocwise as rw

from ..populations import JUDGED, SETTINGS, Setting
from ..simulation import Outcome, Study, covers, rejects

_SETTINGS = [
    *SETTINGS,
    Setting(200, 20, 0.85),
    Setting(30, 3000, 0.9),
    Setting(25, 5000, 0.8),
    Setting(50, 10_000, 0.87, 0.7),
    Setting(200, 40_000, 0.8),
]
_JUDGED = [
    *(JUDGED[place] for place in (0, 2, 3, 5, 6, 7, 9)),
    Setting(40, 8000, 0.77, 1.1),
    Setting(205, 41_000, 0.84, 0.9),
]
_STATED = 0.05
_RECALL = (np.arange(20_000) + 0.5) / 20_000


@cache
def _truths(setting, prevalence=None):
    prevalence = prevalence or setting.m / (setting.m + setting.n)
    fpr, tpr = setting.curve
    called = prevalence * tpr + (1 - prevalence) * fpr
    along = prevalence * _RECALL / np.interp(_RECALL, tpr, called)
    return {
        "average precision": np.diff(tpr) @ (prevalence * tpr[1:] / called[1:]),
        "area": along.mean(),
        "precision": along,
        "gain": np.interp([0.1, 0.3], called, tpr),
    }


def areas(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    curve, true = rw.roc(truth, score, **design), _truths(setting)
    found, moved = rw.precision_recall(curve), rw.precision_recall(curve, prevalence=_STATED)
    familiar = rw.precision_recall(curve, interval="wald")
    return {
        "Average precision": covers(found.average_precision, true["average precision"]),
        "(Average precision, Wald)": covers(familiar.average_precision, true["average precision"]),
        "Interpolated precision-recall area": covers(found.area, true["area"]),
        "Average precision at a stated prevalence of 5%": covers(
            moved.average_precision, _truths(setting, _STATED)["average precision"]
        ),
    }


def gains(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    found = rw.gain(rw.roc(truth, score, **design), depths=[0.1, 0.3])
    outcomes = map(covers, found.gain, _truths(setting)["gain"])
    return {f"Gain and lift, top {d:.0%}": x for d, x in zip(found.depths, outcomes, strict=True)}


def bands(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    found = rw.precision_recall(rw.roc(truth, score, **design))
    at = random.integers(len(found.band_recall) - 1)
    true = np.interp(found.band_recall[at], _RECALL, _truths(setting)["precision"])
    low, high = found.low[at], found.high[at]
    return {"Precision band": Outcome("coverage", low - 1e-9 <= true <= high + 1e-9, high - low)}


def comparisons(setting, random):
    worse, seed = replace(setting, auc=setting.auc - 0.1), random.integers(2**32)
    truth, scores, design = setting.draw(np.random.default_rng(seed), 3, fixed_classes=False)
    lesser = worse.draw(np.random.default_rng(seed), 3, fixed_classes=False)[1][1]
    a, b, c, d = (rw.precision_recall(rw.roc(truth, x, **design)) for x in (*scores, lesser))
    same = rw.compare(a, b).difference  # the test inverts this interval, and is slower
    gap = _truths(setting)["average precision"] - _truths(worse)["average precision"]
    return {
        "Two average precisions": Outcome("false positives", not same.low <= 0 <= same.high),
        "Three average precisions, jointly": rejects(rw.compare(a, b, c).p),
        "Difference of average precisions": covers(rw.compare(a, d).difference, gap),
    }


STUDIES = [
    Study("areas", _SETTINGS, areas, 1000, _JUDGED),
    Study("gains", _SETTINGS[::2], gains, 1000, _JUDGED[:-1]),
    Study("bands", _SETTINGS[1::3], bands, 1000, _JUDGED[:-1]),
    Study("comparisons", _SETTINGS[1::3], comparisons, 2000, [_JUDGED[x] for x in (0, 1, 3, 4, 6)]),
]
