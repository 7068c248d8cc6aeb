"""Average precision, the interpolated area, their band and comparison, and gain."""

from dataclasses import replace
from functools import cache

import numpy as np

import rocwise as rw

from ..populations import JUDGED, SETTINGS, Setting
from ..simulation import Study, covers, rejects, within
from .curve_parts import rivals

_SETTINGS = [
    # Uneven clusters of one class are drawn in pairs here, so their classes are not independent.
    *(replace(x, uneven=False) if x.design == "clusters" else x for x in SETTINGS),
    Setting(200, 20, 0.85),
    Setting(30, 3000, 0.9),
    Setting(25, 5000, 0.8),
    Setting(50, 10_000, 0.87, 0.7),
    Setting(200, 40_000, 0.8),
    Setting(1000, 1000, 0.8, design="mixed clusters", cluster_size=50, icc=0.3),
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
        "average precision": np.diff(tpr) @ (prevalence * tpr[1:] / np.maximum(called[1:], 1e-300)),
        "area": along.mean(),
        "precision": along,
        "gain": np.interp([0.1, 0.3], called, tpr),
    }


def areas(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    curve, true = rw.roc(truth, score, **design), _truths(setting)
    found, moved = rw.precision_recall(curve), rw.precision_recall(curve, prevalence=_STATED)
    familiar = rw.precision_recall(curve, conventional=True)
    return {
        "Average precision": covers(found.average_precision, true["average precision"]),
        "(Average precision: conventional)": covers(
            familiar.average_precision, true["average precision"]
        ),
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
    return {"Precision band": within(found.low[at] - 1e-9, found.high[at] + 1e-9, true)}


def _average_precision(setting):
    return _truths(setting)["average precision"]


def _gain(setting):
    return _truths(setting)["gain"][1]


def _tests(name, first, others):
    """The default test and Wald's, against an equal and a worse score, and the last comparison."""
    own, wald = ([rw.compare(first, x, method=t) for x in others] for t in (None, "influence"))
    tests = {name: own, f"({name}: Wald's test)": wald}
    return {key: rejects(*(x.p for x in found)) for key, found in tests.items()}, own[1]


def comparisons(setting, random):
    shapes = rivals(setting, _average_precision)
    truth, scores, design = setting.draw(random, [*shapes, setting], fixed_classes=False)
    a, b, worse, c = (rw.precision_recall(rw.roc(truth, x, **design)) for x in scores)
    outcomes, lower = _tests("Two average precisions", a, [b, worse])
    gap = _average_precision(setting) - _average_precision(shapes[2])
    return outcomes | {
        "Three average precisions, jointly": rejects(rw.compare(a, b, c).p),
        "Difference of average precisions": covers(lower.difference, gap),
    }


def compared_gains(setting, random):
    truth, scores, design = setting.draw(random, rivals(setting, _gain), fixed_classes=False)
    first, *others = (rw.gain(rw.roc(truth, x, **design), depths=0.3) for x in scores)
    return _tests("Two gains", first, others)[0]


STUDIES = [
    Study("areas", _SETTINGS, areas, 1000, _JUDGED),
    Study("gains", _SETTINGS[::2], gains, 1000, _JUDGED[:-1]),
    Study("bands", _SETTINGS[1::3], bands, 1000, _JUDGED[:-1]),
    Study("comparisons", _SETTINGS[1::3], comparisons, 1000, [_JUDGED[x] for x in (0, 1, 3, 4, 6)]),
    Study("gains compared", _SETTINGS[1::3], compared_gains, 2000, _JUDGED[:5]),
]
