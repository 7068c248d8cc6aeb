"""Partial areas, points and bands of a curve, and their comparisons."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

import rocwise as rw

from ..populations import JUDGED, SETTINGS, Setting
from ..simulation import COVERAGE, Outcome, Study, covers, rejects

_DESIGN = [
    *SETTINGS,
    Setting(30, 30, 0.9),
    Setting(50, 50, 0.84, healthy=0.3),
    Setting(1000, 1000, 0.8, design="mixed clusters", cluster_size=50, icc=0.3),
    Setting(100, 100, 0.95, design="mixed clusters", cluster_size=10, icc=0.6),
]
_FEWER = [JUDGED[place] for place in (0, 1, 2, 4, 6, 9)]
_GRID = np.linspace(0, 1, 26)
_RESAMPLES = 100


def _partial(setting):
    return np.interp(np.linspace(0, 0.2, 4001), *setting.curve).mean() * 0.2


def _point(setting):
    return np.interp(0.1, *setting.curve)


@cache
def _truths(setting):
    fpr, tpr = setting.curve
    return {
        "partial": _partial(setting),
        "partial over sensitivity": np.interp(np.linspace(0.9, 1, 4001), tpr, 1 - fpr).mean() * 0.1,
        "point": _point(setting),
        "error rate": np.interp(1, fpr + tpr, fpr),
        "band": np.r_[0, np.interp(_GRID[1:-1], fpr, tpr), 1],
    }


@cache
def rivals(setting, figure):
    """The setting, one of another shape with the same `figure`, and a worse one of that shape."""
    shape = {"healthy": 0.0} if setting.healthy else {"spread": 2.0 if setting.spread <= 1 else 0.7}
    other = setting.matched(figure, **shape)
    step = min(0.9 / math.sqrt(setting.per_class), 0.3) * (1.15 - other.auc) * 2
    return [setting, other, replace(other, auc=other.auc - step)]


def readings(setting, random):
    truth, (score,), design = setting.draw(random)
    curve, true = rw.roc(truth, score, **design), _truths(setting)
    partial = rw.partial_auc(curve, specificity=(0.8, 1))
    high = rw.partial_auc(curve, sensitivity=(0.9, 1))
    point = rw.operating_point(curve, specificity=0.9)
    return {
        "Partial AUC, specificity 0.8 to 1": covers(partial.area, true["partial"]),
        "Partial AUC, sensitivity 0.9 to 1": covers(high.area, true["partial over sensitivity"]),
        "Sensitivity at specificity 0.9": covers(point.sensitivity, true["point"]),
        "Equal error rate": covers(curve.equal_error_rate, true["error rate"]),
    }


def conventional(setting, random):
    truth, (score,), design = setting.draw(random)
    curve, true = rw.roc(truth, score, conventional=True, **design), _truths(setting)
    partial = rw.partial_auc(curve, specificity=(0.8, 1), resamples=2 * _RESAMPLES)
    point = rw.operating_point(curve, specificity=0.9, resamples=2 * _RESAMPLES)
    return {
        "(Partial AUC, specificity 0.8 to 1: bootstrap)": covers(partial.area, true["partial"]),
        "(Sensitivity at specificity 0.9: bootstrap)": covers(point.sensitivity, true["point"]),
    }


def bands(setting, random):
    truth, (score,), design = setting.draw(random)
    curve, true = rw.roc(truth, score, **design), _truths(setting)["band"]
    at = random.integers(1, len(_GRID) - 1)
    each, whole = rw.band(curve, fpr=[_GRID[at]]), rw.band(curve, fpr=_GRID, simultaneous=True)
    return {
        name: Outcome(COVERAGE, bool(np.all((x.low - 1e-12 <= y) & (y <= x.high + 1e-12))))
        for name, x, y in [("Pointwise band", each, true[at]), ("Simultaneous band", whole, true)]
    }


def partial_areas(setting, random):
    shapes = rivals(setting, _partial)
    truth, scores, design = setting.draw(random, shapes)
    a, *others = (rw.partial_auc(rw.roc(truth, x, **design), specificity=(0.8, 1)) for x in scores)
    own, wald = ([rw.compare(a, x, method=test) for x in others] for test in (None, "influence"))
    gap = _truths(setting)["partial"] - _truths(shapes[2])["partial"]
    return {
        "Two partial AUCs": rejects(*(x.p for x in own)),
        "(Two partial AUCs: Wald's test)": rejects(*(x.p for x in wald)),
        "Difference of partial AUCs": covers(own[1].difference, gap),
    }


def points(setting, random):
    truth, scores, design = setting.draw(random, rivals(setting, _point))
    a, *others = (rw.operating_point(rw.roc(truth, x, **design), specificity=0.9) for x in scores)
    found = (rw.compare(a, other, resamples=_RESAMPLES).p for other in others)
    return {"Two sensitivities at a specificity": rejects(*found)}


STUDIES = [
    Study("readings", _DESIGN, readings, 1000, JUDGED),
    Study("conventional readings", _DESIGN[::4], conventional, 400, _FEWER[:5]),
    Study("bands", _DESIGN, bands, 1000, _FEWER),
    Study("partial areas compared", _DESIGN, partial_areas, 2000, _FEWER),
    Study("points compared", _DESIGN[::2], points, 1000, _FEWER[:5]),
]
