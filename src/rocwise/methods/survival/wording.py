"""The notes and Methods sentences that the results share."""

import math
from collections.abc import Iterator

from ...core.errors import plural
from ...core.labels import label_text
from ...core.messages import Note
from ...view.bibliography import NEWCOMBE_2006
from ...view.content import Method
from ...view.wording import NO_OVERLAP, capitalized, coarse_notes, interval_method, reversed_notes
from .comparable_pairs import ComparablePairs
from .follow_up import FollowUp
from .horizon import Horizon
from .small_sample import CaseControlStatistic

CENSORING_WEIGHTS = (
    "inverse probability of censoring weights from the Kaplan-Meier estimator, which assume that "
    "censoring is independent of the outcome and the score"
)
_FEW = 10
_SELDOM_FOLLOWED = 0.1


def design_line(sample: FollowUp) -> str:
    """The numbers of events and of censored rows, and the direction."""
    rows = sample.rows
    ends = [f"{plural(rows.count(sample.event), 'event')} ({sample.labels.texts()[0]})"]
    if sample.controls:
        ends.append(f"{rows.count(sample.competing):,} competing")
    return (
        f"{plural(rows.count(), 'row')}: {', '.join(ends)}, {rows.count(sample.censored):,} "
        f"censored; {sample.scale.direction} scores mean higher risk"
    )


def at_time(time: float) -> str:
    """A horizon as a phrase."""
    return f"at time {label_text(time)}"


def up_to(tau: float | None) -> str:
    """The span of the events that count, as a phrase to append."""
    return "" if tau is None else f" up to time {label_text(tau)}"


def controls_text(sample: FollowUp) -> str:
    """The definition of controls, as a phrase to append; empty without competing risks."""
    if sample.controls is None:
        return ""
    verb = "were" if sample.controls == "non_cases" else "were not"
    return f", where those with a competing event {verb} controls"


def interval_sentence(statistic: CaseControlStatistic, label: str) -> Method:
    """The Methods sentence on the interval of a concordance or an AUC."""
    score = Method(
        f"Confidence intervals for {label} were Newcombe's score intervals, with the variance "
        "scaled to that of the influence values as implemented in rocwise.",
        [NEWCOMBE_2006],
    )
    return interval_method(label, statistic.options, {"score": score})


def ranking_notes(sample: FollowUp, statistic: CaseControlStatistic) -> Iterator[Note]:
    """Notes on a concordance or AUC that is undefined, degenerate or reversed."""
    value, label, interval = statistic.value, statistic.label, statistic.options.interval
    if math.isnan(value):
        yield Note(
            "no-pairs", f"No event has a control to be held against, so this is undefined: {label}."
        )
        return
    if statistic.influence and math.isnan(statistic.influence().values[0]):
        unit = "row" if sample.rows.cluster is None else "cluster"
        yield Note(
            "single-unit",
            f"With a single {unit} of cases or of controls, there is no interval for: {label}.",
        )
    elif value in (0, 1) and interval != "score":
        yield NO_OVERLAP
    yield from reversed_notes(value, sample.scale.direction, capitalized(label))
    yield from coarse_notes(sample.key)


def few_notes(count: int, what: str) -> Iterator[Note]:
    """A warning where an estimate rests on a handful of rows."""
    if count < _FEW:
        yield Note(
            "few-rows", f"The number of {what} is only {count}, so intervals and tests are rough."
        )


def _weight_notes(followed: float, time: float, argument: str) -> Iterator[Note]:
    """A warning where censoring leaves a few rows to stand for many."""
    if followed < _SELDOM_FOLLOWED:
        yield Note(
            "heavy-censoring",
            f"Censoring spares only {100 * followed:.2g}% of rows until time {label_text(time)}, "
            f"so a few rows carry large weights. An earlier {argument} is more reliable.",
        )


def pair_notes(pairs: ComparablePairs) -> Iterator[Note]:
    """Notes on few events and on large censoring weights, among comparable pairs."""
    sample, counted = pairs.sample, pairs.counted
    yield from few_notes(sample.rows.count(counted), "events")
    if counted.any():
        followed = 1 / pairs.censoring_weight[counted].max()
        yield from _weight_notes(followed, sample.time[counted].max(), "tau")


def horizon_notes(horizon: Horizon) -> Iterator[Note]:
    """Notes on few cases, few controls and large censoring weights, at a horizon."""
    rows, when = horizon.rows, at_time(horizon.time)
    yield from few_notes(rows.count(horizon.case), f"cases {when}")
    yield from few_notes(rows.count(horizon.event_free), f"rows still followed {when}")
    yield from _weight_notes(horizon.followed, horizon.time, "horizon")
