"""Curves that allow for covariates, where the covariates both shift the score and foretell it."""

import math
from dataclasses import replace
from functools import cache

import numpy as np

import rocwise as rw

from ..populations import Setting
from ..simulation import Study, covers, rejects

_RANGE = (0.8, 1)


@cache
def _partial(setting):
    return np.interp(np.linspace(0, 0.2, 2001), *setting.curve).mean() * 0.2


def _area(setting):
    return setting.true_auc


def _age(truth, design, random):
    """Where there are clusters, they differ in it."""
    age = random.normal(0.7 * truth)
    if "cluster" in design:
        age += random.normal(size=len(truth))[design["cluster"]]
    return age


def regression(setting, random):
    truth, (score,), design = setting.draw(random)
    age, true = _age(truth, design, random), setting.true_auc
    design |= {"covariates": {"age": age}, "at": {"age": 1}}
    found = rw.adjusted(truth, score + age, specificity=_RANGE, **design)
    wald = replace(found, options=replace(found.options, interval="wald"))
    outcomes = {
        "Adjusted AUC, by regression": covers(found.auc, true),
        "(Adjusted AUC, by regression: Wald interval)": covers(wald.auc, true),
        "Adjusted partial AUC": covers(found.partial_auc, _partial(setting)),
        "(Adjusted partial AUC: Wald interval)": covers(wald.partial_auc, _partial(setting)),
        "AUC at a stated covariate": covers(found.specific[0].auc, true),
    }
    if setting.tails == math.inf:
        normal = rw.adjusted(truth, score + age, residuals="normal", **design)
        outcomes["Adjusted AUC, normal residuals"] = covers(normal.auc, true)
        if not setting.healthy:
            at = covers(normal.specific[0].auc, true)
            outcomes["AUC at a stated covariate, normal residuals"] = at
    return outcomes


@cache
def _shapes(setting):
    """The setting; one of another shape with the same AUC; and a worse one."""
    other = setting.matched(_area, spread=1.6 if setting.spread <= 1 else 0.8)
    units = setting.per_class / (
        1 + (setting.design == "clusters") * setting.icc * setting.cluster_size
    )
    gap = min(1.7 * (1.15 - setting.auc) / math.sqrt(units), 0.28)
    return [setting, other, replace(setting, auc=setting.auc - gap)]


def compared(setting, random):
    truth, scores, design = setting.draw(random, _shapes(setting))
    age = _age(truth, design, random)
    first, *others = (
        rw.adjusted(truth, score + slope * age, covariates=age, **design)
        for score, slope in zip(scores, (1, -1, -1), strict=True)
    )
    return {
        name: rejects(*(rw.compare(first, x, **options).p for x in others))
        for name, options in [
            ("Two adjusted AUCs", {}),
            ("(Two adjusted AUCs: Wald's test)", {"method": "influence"}),
        ]
    }


def strata(setting, random):
    truth, (score,), design = setting.draw(random)
    site = random.binomial(2, 0.4 + 0.2 * truth)
    design |= {"covariates": site, "method": "stratified", "specificity": _RANGE}
    found = rw.adjusted(truth, score + site, **design)
    return {
        "Adjusted AUC, by strata": covers(found.auc, setting.true_auc),
        "Adjusted partial AUC, by strata": covers(found.partial_auc, _partial(setting)),
    }


CONTINUOUS = [
    Setting(10, 10, 0.6),
    Setting(10, 10, 0.85),
    Setting(25, 25, 0.97),
    Setting(20, 400, 0.85),
    Setting(15, 45, 0.8, 2.0),
    Setting(50, 50, 0.9, 0.5),
    Setting(45, 45, 0.8, design="clusters"),
    Setting(40, 80, 0.8, design="weights"),
    Setting(40, 40, 0.8, tails=3),
    Setting(200, 200, 0.8),
    Setting(200, 200, 0.84, healthy=0.3),
    Setting(600, 600, 0.8, design="mixed clusters", cluster_size=40, icc=0.02),
]
TIED = [
    Setting(20, 20, 0.75, design="ratings"),
    Setting(40, 160, 0.93, design="ratings"),
    Setting(30, 30, 0.8, floor=0.75),
]
JUDGED = [
    Setting(14, 18, 0.78),
    Setting(35, 60, 0.94, 1.4),
    Setting(12, 2400, 0.76, healthy=0.2),
    Setting(90, 140, 0.72, 0.7, "weights"),
    Setting(300, 300, 0.88, tails=3),
    Setting(500, 1000, 0.85, design="mixed clusters", cluster_size=50, icc=0.1, uneven=True),
]
JUDGED_TIED = [Setting(70, 50, 0.82, design="ratings"), Setting(45, 70, 0.78, floor=0.55)]

STUDIES = [
    Study("regression", CONTINUOUS, regression, 1500, JUDGED),
    Study("compared", CONTINUOUS, compared, 1500, JUDGED),
    Study("strata", [*CONTINUOUS, *TIED], strata, 1500, [*JUDGED, *JUDGED_TIED]),
]
