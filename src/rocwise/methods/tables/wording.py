"""The printed tables, notes and sentences of a 2×2 table."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from ...core.cells import Cells
from ...core.errors import listing
from ...core.estimate import Estimate, percent
from ...core.messages import Note
from ...core.metrics import METRICS, Metric, Proportion
from ...core.options import Options
from ...core.scores import Scale
from ...render.serialization import estimates_table
from ...view.bibliography import CLOPPER_1934, NEWCOMBE_2011, WILSON_1927
from ...view.content import Count, Fact, Method, Table, View
from ...view.wording import capitalized, value_text
from .hypothesis_tests import mcnemar_p

# A table's estimates, by their keys in `METRICS`.
Estimates = Mapping[str, Estimate]

INDETERMINATE = Note(
    "indeterminate-results",
    "Estimates that leave out indeterminate results can flatter a test. Report them with the "
    "worst and the best case.",
)
_MAIN = ("sensitivity", "specificity", "ppv", "npv", "accuracy")


def fraction_text(metric: Metric, cells: Cells) -> str:
    """A proportion as n/N, and nothing for other metrics."""
    share, cells = metric.formula, metric.cells_for(cells)
    if not isinstance(share, Proportion):
        return ""
    return "/".join(value_text(Count(marks @ cells.mass)) for marks in (share.part, share.whole))


def cross_table(
    title: str, rows: Sequence[str], columns: Sequence[str], counts: Sequence[Sequence[float]]
) -> Table:
    """Counts with their row and column totals, for display alone."""
    lines = [[*line, sum(line)] for line in counts]
    lines.append([sum(column) for column in zip(*lines, strict=True)])
    headings = {str(place): text for place, text in enumerate(["", *columns, "Total"])}
    named = zip([*rows, "Total"], lines, strict=True)
    return Table.of_rows(None, title, headings, ([x, *map(Count, line)] for x, line in named))


def estimates_frame(estimates: Estimates) -> Table:
    """Estimates by key, one to a row."""
    facts = [Fact(key, key, estimate) for key, estimate in estimates.items()]
    return estimates_table(View(title="", facts=facts))


def interval_methods(options: Options, plain: bool, others: str) -> list[Method]:
    """The Methods sentences on the intervals of proportions, and of the metrics in `others`."""
    if options.interval == "wald":
        return [Method("Confidence intervals were Wald intervals, on the log scale for ratios.")]
    kind, source = {
        "wilson": ("Wilson score", WILSON_1927),
        "exact": ("exact (Clopper-Pearson)", CLOPPER_1934),
    }[options.interval]
    sized = "" if plain else " at the effective sample size"
    methods = [Method(f"Proportions were given {kind} confidence intervals{sized}.", [source])]
    if others:
        text = f"Intervals for {others} were propagated from such limits."
        methods.append(Method(text, [NEWCOMBE_2011]))
    return methods


def undefined_notes(estimates: Estimates, metrics: Mapping[str, Metric]) -> Iterator[Note]:
    """A note that lists the metrics that are 0/0."""
    if lacking := [each.label for key, each in metrics.items() if math.isnan(estimates[key].value)]:
        names = listing(lacking, most=30)
        text = f"A row or column of the table is empty, so these are undefined: {names}."
        yield Note("empty-margin", text)


def interval_notes(cells: Cells, options: Options) -> Iterator[Note]:
    """Notes on intervals that are undefined or have no width."""
    if not cells.plain and cells.units < 2:
        yield Note("single-unit", "There is a single independent unit, so intervals are undefined.")
    if options.interval == "wald" and not cells.mass.all():
        yield Note(
            "empty-cell",
            "A cell is empty, so some Wald intervals have no width, and those of ratios add 0.5 "
            "to every cell. The default intervals need neither.",
        )


def competing_notes(cells: Cells, statistic: str) -> Iterator[Note]:
    """A note that `statistic` is of the two classes alone, where some rows are in neither."""
    if cells.predictive:
        yield Note(
            "competing-events",
            f"Those with a competing event are in neither class, and {statistic} leaves them out.",
        )


def table_notes(
    estimates: Estimates, cells: Cells, options: Options, threshold: Any
) -> Iterator[Note]:
    """Notes on undefined metrics, and on signs of a wrong threshold or direction."""
    if cells.predictive:
        yield Note(
            "competing-events",
            "Those with a competing event are in neither class. The sample's predictive values "
            "count them; every other metric leaves them out.",
        )
    if threshold is not None and (called := estimates["detection_prevalence"].value) in (0, 1):
        yield Note(
            "threshold-out-of-range",
            f"This threshold calls {'every' if called else 'no'} row positive. Check that it is on "
            "the score's own scale.",
        )
    yield from undefined_notes(estimates, METRICS)
    yield from interval_notes(cells, options)
    if math.isnan(mcnemar_p(cells)):
        yield Note("undefined-test", "McNemar's test is undefined: there are no errors to compare.")
    if estimates["youden"].value < -1e-12:
        yield Note(
            "worse-than-chance",
            "This test lies below the diagonal of chance. With its calls reversed it would have a "
            f"sensitivity of {value_text(estimates['fnr'].value)} and a specificity of "
            f"{value_text(estimates['fpr'].value)}: check which label or direction is positive.",
        )


def range_text(scale: Scale, reached: Any, unreached: Any) -> str:
    """The scores that reach one threshold and not a stricter one. Either may be None."""
    parts = [] if reached is None else [scale.rule(reached)]
    parts += [] if unreached is None else [scale.opposite_rule(unreached)]
    return " and ".join(parts) or "any"


def cases_table(share: Estimate, *cases: Estimates) -> Table:
    """The main metrics with the indeterminate results all wrong, left out and all right."""
    labels = {"figure": "", "worst": "All wrong", "without": "Left out", "best": "All right"}
    lines = [(capitalized(METRICS[key].label), *(x[key] for x in cases)) for key in _MAIN]
    title = f"The worst and the best case. Indeterminate: {share} of all results"
    return Table.of_rows(None, title, labels, lines)


def summary(label: str, estimates: Estimates, stated: float | None) -> str:
    """The Results sentences of a table, at a `stated` prevalence or the sample's."""
    at = f"a stated prevalence of {percent(stated)}" if stated else "the sample's prevalence"
    return (
        f"The sensitivity of {label} was {estimates['sensitivity']} and its specificity "
        f"{estimates['specificity']}. At {at}, the positive predictive value was "
        f"{estimates['ppv']} and the negative predictive value {estimates['npv']}."
    )


def cases_summary(share: Estimate, worst: Estimates, best: Estimates) -> str:
    """The sentence that follows those where some results were indeterminate."""
    sensitivity, specificity = (f"{worst[key]:.3f} or {best[key]:.3f}" for key in _MAIN[:2])
    return (
        f" These leave out indeterminate results, a share of {share}; counting them as all wrong "
        f"or all right gave a sensitivity of {sensitivity} and a specificity of {specificity}."
    )
