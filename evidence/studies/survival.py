"""Concordance, time-dependent curves and their cut-offs, the Brier score, and comparisons."""

from contextlib import suppress
from functools import cache, partial

import numpy as np

import rocwise as rw

from ..cohort import COHORTS, FADING, FORESEEN, HORIZON, JUDGED, JUDGED_FADING, Cohort
from ..simulation import COVERAGE, Outcome, Study, covers, rejects

_RATES = {"sensitivity": "Sensitivity", "specificity": "Specificity", "ppv": "PPV", "npv": "NPV"}
_ALSO = {
    "scaled_brier": "Two scaled Brier scores at a horizon",
    "specificity": "Two specificities at a horizon",
}
# Power needs less precision than the size of a test, so only this share of runs measures it.
_WITH_POWER = 0.25
_RARE_EVENTS = Cohort(5000, 1.2, rate=0.0025, censoring=0.5)


def _analyses(cohort, time, event, more):
    """Each kind of result as a function of a score."""

    def brier(score, **options):
        return rw.time_brier(time, event, cohort.risk(score), horizon=HORIZON, **more, **options)

    def table(score):
        return rw.at_threshold(rw.time_roc(time, event, score, horizon=HORIZON, **more), 0.5)

    return {
        "table": table,
        "harrell": partial(rw.concordance, time, event, tau=HORIZON, **more),
        "uno": partial(rw.concordance, time, event, tau=HORIZON, method="uno", **more),
        "auc": partial(rw.time_roc, time, event, horizon=HORIZON, **more),
        "brier": brier,
        "incident": partial(rw.incident_roc, time, event, horizon=0.5, tau=HORIZON, **more),
    }


def _beside_conventional(name, result, attribute, truth):
    return {
        name: covers(getattr(result, attribute), truth),
        f"({name}: conventional)": covers(getattr(result._conventional(), attribute), truth),
    }


def _tested(name, test, null, alternative=None):
    """A test and its conventional rival, from results where the null is true and where false."""
    both = [null] if alternative is None else [null, alternative]
    twin = cache(lambda result: result._conventional())
    outcomes = {}
    for title, made in [("{}", lambda result: result), ("({}: conventional)", twin)]:
        found = [test(*map(made, results)) for results in both]
        outcomes[title.format(name)] = rejects(*(each.p for each in found))
        for key in getattr(found[0], "also", ()):
            outcomes[title.format(_ALSO[key])] = rejects(*(each.also[key].p for each in found))
    return outcomes


def _step(cohort):
    """A change of a score's correlation that a test finds about half of the time."""
    return min(3 / np.sqrt(cohort.per_class), FORESEEN)


def concordances(cohort, random):
    time, event, score, _, more = cohort.draw(random)
    of, true = _analyses(cohort, time, event, more), cohort.truths
    return {
        "Harrell's C": covers(of["harrell"](score).c, true["harrell"]),
        **_beside_conventional("Uno's C", of["uno"](score), "c", true["uno"]),
    }


def curves(cohort, random):
    time, event, score, _, more = cohort.draw(random)
    true = cohort.truths
    over_time = rw.time_roc(time, event, score, horizon=list(true["aucs"]), **more)
    aucs = np.array(list(true["aucs"].values()))
    low, high, curve = over_time.low, over_time.high, over_time.curves[HORIZON]
    held = None if np.isnan(low).any() else bool(np.all((low <= aucs) & (aucs <= high)))
    table = rw.at_threshold(curve, 0.5)
    return {
        **_beside_conventional("AUC at a horizon", curve, "auc", aucs[-1]),
        "Band over horizons": Outcome(COVERAGE, held, np.mean(high - low)),
        **{f"{x} at a horizon": covers(getattr(table, k), true[k]) for k, x in _RATES.items()},
    }


def brier_scores(cohort, random):
    time, event, score, _, more = cohort.draw(random)
    found, true = _analyses(cohort, time, event, more)["brier"](score), cohort.truths
    return {
        **_beside_conventional("Brier score at a horizon", found, "brier", true["brier"]),
        "Scaled Brier score at a horizon": covers(found.scaled_brier, true["scaled_brier"]),
        "Risk at a horizon": covers(found.risk, true["risk"]),
    }


def incident(cohort, random):
    time, event, score, _, more = cohort.draw(random)
    analyse, true = _analyses(cohort, time, event, more)["incident"], cohort.truths["incident"]
    by_cox = Outcome(COVERAGE, None)
    with suppress(rw.InputError):
        by_cox = covers(analyse(score, method="cox").auc, true)
    return {
        **_beside_conventional("Incident AUC", analyse(score), "auc", true),
        "(Incident AUC: Cox weights)": by_cox,
    }


def paired(name, kind, cohort, random):
    time, event, _, copy, more = cohort.draw(random)
    analyse = _analyses(cohort, time, event, more)[kind]
    first, second = analyse(copy()), analyse(copy())
    worse = None
    if random.random() < _WITH_POWER:
        worse = first, analyse(copy(FORESEEN - _step(cohort)))
    return _tested(name, rw.compare, (first, second), worse)


def shapes(cohort, random):
    time, event, _, copy, more = cohort.draw(random)
    analyse = _analyses(cohort, time, event, more)["auc"]
    scores = copy(graded=False) > 0, copy(cohort.like_a_sign, graded=False)
    return _tested(
        "Two AUCs at a horizon, of different shapes", rw.compare, [*map(analyse, scores)]
    )


def chance(name, kind, cohort, random):
    time, event, _, copy, more = cohort.draw(random)
    analyse = _analyses(cohort, time, event, more)[kind]
    # Another cohort's score says nothing, though it is clustered alike.
    useless = analyse(cohort.draw(random)[3]())
    weak = [analyse(copy(_step(cohort) / 2))] if random.random() < _WITH_POWER else None
    return _tested(name, lambda result: result, [useless], weak)


def _single_cause(cohorts):
    return [x for x in cohorts if not x.competing]


def _test_study(trial, name, kind):
    design, judged = COHORTS, JUDGED
    if kind in ("harrell", "uno", "incident"):
        # Ranking every risk set is slow, so two of the large cohorts are left out.
        judged = [x for x in JUDGED if x.n not in (900, 1500)]
    if kind == "brier":
        # The test was changed after its result in the cohort of rare events was seen.
        design, judged = [*COHORTS, JUDGED[-1]], [*JUDGED[:-1], _RARE_EVENTS]
    if kind == "table":
        judged = [x for x in JUDGED if x.n <= 300]
    if kind == "incident":
        design = _single_cause(COHORTS) + FADING
        judged = [x for x in _single_cause(judged) if x.n < 1000] + JUDGED_FADING
    return Study(name, design, partial(trial, name, kind), 1000, judged)


STUDIES = [
    Study("concordances", COHORTS, concordances, 1000, JUDGED),
    Study("curves", COHORTS, curves, 1000, JUDGED),
    Study("Brier scores", COHORTS, brier_scores, 1500, JUDGED),
    Study(
        "incident",
        _single_cause(COHORTS) + FADING,
        incident,
        1000,
        _single_cause(JUDGED) + JUDGED_FADING,
    ),
    _test_study(paired, "Two Harrell's Cs", "harrell"),
    _test_study(paired, "Two Uno's Cs", "uno"),
    _test_study(paired, "Two AUCs at a horizon", "auc"),
    _test_study(paired, "Two Brier scores at a horizon", "brier"),
    _test_study(paired, "Two incident AUCs", "incident"),
    Study("shapes", COHORTS, shapes, 1000, JUDGED),
    _test_study(chance, "C against 0.5", "harrell"),
    _test_study(chance, "AUC at a horizon against 0.5", "auc"),
    _test_study(paired, "Two sensitivities at a horizon", "table"),
]
