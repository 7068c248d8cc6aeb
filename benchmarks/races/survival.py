"""Concordance and the time-dependent AUC, with intervals, against peers' estimates alone."""

from functools import partial

import numpy as np
from lifelines.utils import concordance_index
from sksurv.metrics import cumulative_dynamic_auc
from sksurv.util import Surv

import rocwise as rw

from ..race import Race

HORIZONS = np.linspace(0.1, 1, 10)


def cohort(n):
    random = np.random.default_rng(0)
    score = random.normal(size=n)
    fails, leaves = random.exponential(np.exp(-score)), random.exponential(2, n)
    return np.minimum(fails, leaves), fails <= leaves, score


def with_limits(estimate):
    assert estimate.low < estimate.value < estimate.high
    return estimate.value


def harrell(n):
    time, event, score = cohort(n)
    return {
        "rocwise": lambda: with_limits(rw.concordance(time, event, score).c),
        "lifelines": lambda: concordance_index(time, -score, event),
    }


def aucs(n):
    time, event, score = cohort(n)
    outcome = Surv.from_arrays(event, time)

    def ours():
        found = rw.time_roc(time, event, score, horizon=HORIZONS, censoring="marginal")
        return [with_limits(auc) for auc in found.auc]

    return {
        "rocwise": ours,
        "scikit-survival": lambda: cumulative_dynamic_auc(outcome, outcome, score, HORIZONS)[0],
    }


RACES = [
    Race("Harrell's C with its interval, 10⁵ rows", 15, partial(harrell, 10**5)),
    # scikit-survival has marginal censoring weights alone.
    # It takes scores within 1e-8 of each other as tied.
    Race(
        "AUC at ten horizons with intervals, marginal weights, 10⁵ rows",
        1,
        partial(aucs, 10**5),
        1e-6,
    ),
]
