"""Concordance, time-dependent curves and their cut-offs, the Brier score, and comparisons."""

from contextlib import suppress
from functools import wraps

import numpy as np

import rocwise as rw

from ..cohort import COHORTS, FADING, HORIZON
from ..simulation import Outcome, Study, covers, rejects


def drawn(cohort, random):
    time, event, score, copy, more = cohort.draw(random)
    return time, event, score, [copy(), copy()], more


def redrawn(trial):
    """Draw again where a sample is refused, as for a horizon before its first event."""

    @wraps(trial)
    def run(cohort, random):
        for _ in range(20):
            with suppress(rw.InputError):
                return trial(cohort, *drawn(cohort, random))
        return trial(cohort, *drawn(cohort, random))

    return run


@redrawn
def concordances(cohort, time, event, score, copies, more):
    def c(score, **options):
        return rw.concordance(time, event, score, tau=HORIZON, **more, **options)

    true = cohort.truths
    return {
        "Harrell's C": covers(c(score).c, true["harrell"]),
        "Uno's C": covers(c(score, method="uno").c, true["uno"]),
        "Two Harrell's Cs": rejects(rw.compare(*map(c, copies)).p),
        "Two Uno's Cs": rejects(rw.compare(*(c(x, method="uno") for x in copies)).p),
    }


@redrawn
def curves(cohort, time, event, score, copies, more):
    def roc(score, horizon=HORIZON, **options):
        return rw.time_roc(time, event, score, horizon=horizon, **more, **options)

    true = cohort.truths
    over_time, aucs = roc(score, list(true["aucs"])), np.array(list(true["aucs"].values()))
    low, high, curve = over_time.low, over_time.high, over_time.curves[HORIZON]
    held = None if np.isnan(low).any() else bool(np.all((low <= aucs) & (aucs <= high)))
    table = rw.at_threshold(curve, 0.5)
    names = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
    return {
        "AUC at a horizon": covers(curve.auc, aucs[-1]),
        "(AUC at a horizon, Wald)": covers(roc(score, interval="wald").auc, aucs[-1]),
        "Band over horizons": Outcome("coverage", held, np.mean(high - low)),
        "Two AUCs at a horizon": rejects(rw.compare(*map(roc, copies)).p),
        **{f"{x} at a horizon": covers(getattr(table, k), true[k]) for k, x in names.items()},
    }


@redrawn
def brier_scores(cohort, time, event, score, copies, more):
    found, *others = (
        rw.time_brier(time, event, cohort.risk(x), horizon=HORIZON, **more)
        for x in (score, *copies)
    )
    true = cohort.truths
    return {
        "Brier score at a horizon": covers(found.brier, true["brier"]),
        "Scaled Brier score at a horizon": covers(found.scaled_brier, true["scaled_brier"]),
        "Risk at a horizon": covers(found.risk, true["risk"]),
        "Two Brier scores at a horizon": rejects(rw.compare(*others).p),
    }


@redrawn
def incident(cohort, time, event, score, copies, more):
    found, *others = (
        rw.incident_roc(time, event, x, horizon=0.5, tau=HORIZON, **more) for x in (score, *copies)
    )
    true = cohort.truths
    outcomes = {
        "Incident AUC": covers(found.auc, true["incident"]),
        "Incident concordance": covers(found.concordance, true["uno"]),
        "Two incident AUCs": rejects(rw.compare(*others).p),
        "(Incident AUC, Cox weights)": Outcome("coverage", None),
    }
    with suppress(rw.InputError):
        cox = rw.incident_roc(time, event, score, horizon=0.5, method="cox", **more)
        outcomes["(Incident AUC, Cox weights)"] = covers(cox.auc, true["incident"])
    return outcomes


@redrawn
def noise(cohort, time, event, score, copies, more):
    # Rows are in random order, so another row's score says nothing. Clusters move whole.
    useless = np.roll(copies[0], 4)
    return {
        "C against 0.5": rejects(rw.concordance(time, event, useless, **more).p),
        "AUC at a horizon against 0.5": rejects(
            rw.time_roc(time, event, useless, horizon=HORIZON, **more).p
        ),
    }


STUDIES = [
    Study("concordances", COHORTS, concordances, 700),
    Study("curves", COHORTS, curves, 700),
    Study("Brier scores", COHORTS, brier_scores),
    Study("incident", [*(x for x in COHORTS if not x.competing), *FADING], incident, 1000),
    Study("noise", COHORTS, noise, 700),
]
