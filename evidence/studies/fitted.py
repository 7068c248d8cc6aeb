"""Fitted curves and the indices of signal detection."""

import math
from dataclasses import dataclass

from scipy.special import ndtr, ndtri

import rocwise as rw
from rocwise.methods.fitted.goodness_of_fit import LEAST_ROWS

from ..populations import SETTINGS, Setting
from ..simulation import Study, covers, rejects
from .tables import differs, step, varied

# Fits are costly, so these studies take a part of the usual settings.
CONTINUOUS = [
    Setting(10, 10, 0.6),
    Setting(25, 25, 0.97),
    Setting(20, 400, 0.85),
    Setting(15, 45, 0.8, 2.0),
    Setting(50, 50, 0.9, 0.5),
    Setting(45, 45, 0.8, design="clusters"),
    Setting(40, 80, 0.8, design="weights"),
    Setting(200, 200, 0.93),
    Setting(400, 400, 0.8, design="clusters", cluster_size=20, icc=0.2, uneven=True),
]
WITH_RATINGS = [*CONTINUOUS, *(setting for setting in SETTINGS if setting.design == "ratings")]
# All are binormal, since a fit to another shape has no true parameters.
JUDGED = [
    Setting(14, 18, 0.78),
    Setting(35, 60, 0.94, 1.4),
    Setting(22, 4400, 0.82, 1.2),
    Setting(90, 140, 0.72, 0.7, "weights"),
    Setting(260, 320, 0.87, 1.3),
    Setting(240, 360, 0.83, design="mixed clusters", cluster_size=25, icc=0.1, uneven=True),
]
JUDGED_WITH_TIES = [
    *JUDGED,
    Setting(70, 50, 0.82, design="ratings"),
    Setting(45, 70, 0.78, floor=0.55),
]


def _parameters(label, fit, setting):
    return {
        f"{label} AUC": covers(fit.auc, setting.auc),
        f"{label} a": covers(fit.a, setting.mean / setting.spread),
        f"{label} b": covers(fit.b, 1 / setting.spread),
    }


def _worse(setting):
    return varied(setting, auc=float(ndtr(max(ndtri(setting.auc) - 0.6 * step(setting), -0.5))))


def likelihood(setting, random):
    """The second score has another slope and the same area, and the third a lower area."""
    shapes = [setting, varied(setting, spread=1.3 * setting.spread), _worse(setting)]
    truth, scores, design = setting.draw(random, shapes)
    fit, *others = (rw.smooth(rw.roc(truth, score, **design)) for score in scores)
    found = _parameters("Binormal", fit, setting)
    found["(Binormal AUC: conventional)"] = covers(fit._conventional().auc, setting.auc)
    for name, method in [
        ("Two binormal AUCs", None),
        ("(Two binormal AUCs: Wald's test)", "influence"),
    ]:
        found[name] = differs(fit, *others, method=method)
    return found


def shape(setting, random):
    """Where a third of the cases look healthy, the curve is not binormal."""
    truth, scores, _ = setting.draw(random, [setting, varied(setting, auc=0.82, healthy=0.33)])
    tests = (rw.smooth(rw.roc(truth, score)).goodness_of_fit for score in scores)
    return {"Goodness of fit": rejects(*(test.p for test in tests))}


def _testable(settings):
    plain = (x for x in settings if x.design in ("continuous", "ratings"))
    return [x for x in plain if x.per_class >= LEAST_ROWS]


def other_fits(setting, random):
    truth, scores, design = setting.draw(random, [setting, setting, _worse(setting)])
    curves = [rw.roc(truth, score, **design) for score in scores]
    curve, kernels = curves[0], [rw.smooth(each, "kernel") for each in curves]
    return {
        **_parameters("Moments fit:", rw.smooth(curve, "moments"), setting),
        **_parameters("Probit fit:", rw.smooth(curve, "probit"), setting),
        "Kernel AUC": covers(kernels[0].auc, setting.auc),
        "Two kernel AUCs": differs(*kernels),
        "(Two kernel AUCs: Wald's test)": differs(*kernels, method="influence"),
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

    @property
    def per_class(self):
        return min(self.signals, self.noises)


def indices(task, random):
    d_prime, criterion = random.normal([task.d_prime, task.criterion], 0.1)
    hit, alarm = ndtr([d_prime / 2 - criterion, -d_prime / 2 - criterion])

    def observer(loss=0.0):
        rates = ndtr([ndtri(hit) - loss / 2, ndtri(alarm) + loss / 2])
        hits, alarms = random.binomial([task.signals, task.noises], rates)
        rest = {"misses": task.signals - hits, "correct_rejections": task.noises - alarms}
        return rw.detection(hits=hits, false_alarms=alarms, **rest)

    found, (low, high) = observer(), sorted((hit, alarm))
    others = observer(), observer(6 / math.sqrt(task.per_class))
    lead = (high - low) * (1 + high - low) / (4 * high * (1 - low))
    return {
        "d′": covers(found.d_prime, d_prime),
        "(d′: conventional)": covers(found._conventional().d_prime, d_prime),
        "Criterion": covers(found.criterion, criterion),
        "β": covers(found.beta, math.exp((ndtri(alarm) ** 2 - ndtri(hit) ** 2) / 2)),
        "A′": covers(found.a_prime, 0.5 + math.copysign(lead, d_prime)),
        "Two d′": differs(found, *others),
        "(Two d′: Wald's test)": differs(found, *others, conventional=True),
    }


TASKS = [
    Task(signals, noises, d_prime, criterion)
    for signals, noises in [(10, 10), (20, 400), (100, 100)]
    for d_prime, criterion in [(0.5, 0), (1.5, 0.6), (3, -0.2)]
]

JUDGED_TASKS = [
    Task(12, 12, 0.3, 0.1),
    Task(16, 24, 2.2, -0.4),
    Task(15, 3000, 2, 0.8),
    Task(60, 45, 1.1, -0.7),
    Task(240, 240, 2.6, 0.3),
    Task(500, 1500, 0.8, 0.5),
]

STUDIES = [
    Study("likelihood", WITH_RATINGS, likelihood, 1000, JUDGED_WITH_TIES),
    Study("goodness of fit", _testable(WITH_RATINGS), shape, 1000, _testable(JUDGED_WITH_TIES)),
    Study("other fits", CONTINUOUS, other_fits, 1000, JUDGED),
    Study("indices", TASKS, indices, 2000, JUDGED_TASKS),
]
