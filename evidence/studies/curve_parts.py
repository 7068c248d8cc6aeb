"""Partial areas, points and bands of a curve, and their comparisons."""

from functools import cache

import numpy as np

import rocwise as rw

from ..populations import SETTINGS
from ..simulation import Outcome, Study, covers, rejects

_GRID = np.linspace(0, 1, 51)


@cache
def _truths(setting):
    fpr, tpr = setting.curve
    return {
        "partial": np.interp(np.linspace(0, 0.2, 4001), fpr, tpr).mean() * 0.2,
        "partial over sensitivity": np.interp(np.linspace(0.9, 1, 4001), tpr, 1 - fpr).mean() * 0.1,
        "point": np.interp(0.1, fpr, tpr),
        "error rate": np.interp(1, fpr + tpr, fpr),
        "band": np.r_[0, np.interp(_GRID[1:-1], fpr, tpr), 1],
    }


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


def bands(setting, random):
    truth, (score,), design = setting.draw(random)
    curve, true = rw.roc(truth, score, **design), _truths(setting)["band"]
    each, whole = (rw.band(curve, fpr=_GRID, simultaneous=kind) for kind in (False, True))
    held = [(band.low - 1e-12 <= true) & (true <= band.high + 1e-12) for band in (each, whole)]
    at = random.integers(1, len(_GRID) - 1)
    return {
        "Pointwise band": Outcome("coverage", held[0][at], np.mean(each.high - each.low)),
        "Simultaneous band": Outcome("coverage", held[1].all(), np.mean(whole.high - whole.low)),
    }


def comparisons(setting, random):
    truth, scores, design = setting.draw(random, 2)
    partial = [rw.partial_auc(rw.roc(truth, x, **design), specificity=(0.8, 1)) for x in scores]
    return {"Two partial AUCs": covers(rw.compare(*partial).difference, 0)}


def resampled(setting, random):
    truth, scores, design = setting.draw(random, 2)
    curves = [rw.roc(truth, score, **design) for score in scores]
    points = [rw.operating_point(curve, specificity=0.9) for curve in curves]
    familiar = rw.operating_point(curves[0], specificity=0.9, interval="bootstrap", resamples=100)
    return {
        "Two sensitivities at a specificity": rejects(rw.compare(*points, resamples=100).p),
        "(Sensitivity at specificity 0.9, percentile bootstrap)": covers(
            familiar.sensitivity, _truths(setting)["point"]
        ),
    }


STUDIES = [
    Study("readings", SETTINGS, readings, 600),
    Study("bands", SETTINGS, bands, 600),
    Study("comparisons", SETTINGS, comparisons),
    Study("resampled", SETTINGS[::2], resampled, 400),
]
