"""Fitted curves and the indices of signal detection."""

import math
from dataclasses import dataclass

from scipy.special import ndtr, ndtri

import rocwise as rw
from rocwise.methods.fitted.goodness_of_fit import LEAST_ROWS

from ..populations import SETTINGS, Setting
from ..simulation import Outcome, Study, covers, rejects

# Fits are costly, so these studies take a part of the usual settings.
CONTINUOUS = [
    Setting(10, 10, 0.6),
    Setting(25, 25, 0.97),
    Setting(20, 400, 0.85),
    Setting(15, 45, 0.8, 2.0),
    Setting(50, 50, 0.9, 0.5),
    Setting(45, 45, 0.8, design="clusters"),
    Setting(40, 80, 0.8, design="weights"),
]
WITH_RATINGS = [*CONTINUOUS, *(setting for setting in SETTINGS if setting.design == "ratings")]


def differs(first, second):
    """The default test of two equal figures. Its interval decides as its p does, but sooner."""
    held = covers(rw.compare(first, second).difference, 0).hit
    return Outcome("false positives", None if held is None else not held)


def _parameters(label, fit, setting):
    return {
        f"{label} AUC": covers(fit.auc, setting.auc),
        f"{label} a": covers(fit.a, setting.mean / setting.spread),
        f"{label} b": covers(fit.b, 1 / setting.spread),
    }


def likelihood(setting, random):
    truth, scores, design = setting.draw(random, 2)
    fit, other = (rw.smooth(rw.roc(truth, score, **design)) for score in scores)
    found = _parameters("Binormal", fit, setting)
    found["Two binormal AUCs"] = differs(fit, other)
    if not design and min(setting.m, setting.n) >= LEAST_ROWS:
        found["Goodness of fit"] = rejects(fit.goodness_of_fit.p)
    return found


def other_fits(setting, random):
    truth, (score,), design = setting.draw(random)
    curve = rw.roc(truth, score, **design)
    return {
        **_parameters("Moments fit:", rw.smooth(curve, "moments"), setting),
        **_parameters("Probit fit:", rw.smooth(curve, "probit"), setting),
        "Kernel AUC": covers(rw.smooth(curve, "kernel").auc, setting.auc),
    }


@dataclass(frozen=True)
class Task:
    """Rates vary a little between runs, since the coverage of counts oscillates with them."""

    signals: int
    noises: int
    d_prime: float
    criterion: float

    def __str__(self):
        return f"{self.signals} v {self.noises} trials, d′ {self.d_prime:g}, c {self.criterion:g}"


def indices(task, random):
    d_prime, criterion = random.normal([task.d_prime, task.criterion], 0.1)
    hit, alarm = ndtr([d_prime / 2 - criterion, -d_prime / 2 - criterion])

    def observer():
        hits, alarms = random.binomial([task.signals, task.noises], [hit, alarm])
        rest = {"misses": task.signals - hits, "correct_rejections": task.noises - alarms}
        return rw.detection(hits=hits, false_alarms=alarms, **rest)

    found, (low, high) = observer(), sorted((hit, alarm))
    lead = (high - low) * (1 + high - low) / (4 * high * (1 - low))
    return {
        "d′": covers(found.d_prime, d_prime),
        "Criterion": covers(found.criterion, criterion),
        "β": covers(found.beta, math.exp((ndtri(alarm) ** 2 - ndtri(hit) ** 2) / 2)),
        "A′": covers(found.a_prime, 0.5 + math.copysign(lead, d_prime)),
        "Two d′": differs(found, observer()),
    }


TASKS = [
    Task(signals, noises, d_prime, criterion)
    for signals, noises in [(10, 10), (20, 400), (100, 100)]
    for d_prime, criterion in [(0.5, 0), (1.5, 0.6), (3, -0.2)]
]

STUDIES = [
    Study("likelihood", WITH_RATINGS, likelihood, 700),
    Study("other fits", CONTINUOUS, other_fits, 700),
    Study("indices", TASKS, indices),
]
