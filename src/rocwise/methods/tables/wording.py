"""How a 2×2 table is laid out, and what is said of it."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from ...core.cells import Cells
from ...core.errors import listing
from ...core.estimate import Estimate, percent
from ...core.metrics import METRICS, Metric, Proportion
from ...core.options import Options
from ...render.serialization import estimates_table
from ...view.bibliography import CLOPPER_1934, NEWCOMBE_2011, WILSON_1927
from ...view.content import Count, Fact, Method, P, Table, View
from ...view.wording import capitalized, design_methods, value_text

if TYPE_CHECKING:
    from .result import Indeterminate, TwoByTwo

_MAIN = ("sensitivity", "specificity", "ppv", "npv", "accuracy")


def fraction_text(metric: Metric, cells: Cells) -> str:
    """A proportion as n/N, and nothing for other figures."""
    share, cells = metric.formula, metric.cells_for(cells)
    if not isinstance(share, Proportion):
        return ""
    return "/".join(value_text(Count(marks @ cells.mass)) for marks in (share.part, share.whole))


def cross_table(
    title: str, rows: Sequence[str], columns: Sequence[str], counts: Sequence[Sequence[float]]
) -> Table:
    """Counts with their totals, for the eye."""
    lines = [[*line, sum(line)] for line in counts]
    lines.append([sum(column) for column in zip(*lines, strict=True)])
    headings = {str(place): text for place, text in enumerate(["", *columns, "Total"])}
    named = zip([*rows, "Total"], lines, strict=True)
    return Table.of_rows(None, title, headings, ([x, *map(Count, line)] for x, line in named))


def estimates_frame(estimates: Mapping[str, Estimate]) -> Table:
    """Estimates by key, one to a row."""
    facts = [Fact(key, key, estimate) for key, estimate in estimates.items()]
    return estimates_table(View(title="", facts=facts))


def interval_methods(options: Options, plain: bool, others: str) -> list[Method]:
    """The Methods sentences on the intervals of proportions, and of the figures in `others`."""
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


def undefined_note(values: Mapping[str, float]) -> Iterator[str]:
    """Which of the figures, by label, are 0/0."""
    if lacking := [label for label, value in values.items() if math.isnan(value)]:
        names = listing(lacking, most=30)
        yield f"A row or column of the table is empty, so these are undefined: {names}."


def interval_notes(cells: Cells, options: Options) -> Iterator[str]:
    """Where the intervals of these cells say nothing."""
    if not cells.plain and cells.units < 2:
        yield "There is a single independent unit, so intervals are undefined."
    if options.interval == "wald" and not cells.mass.all():
        yield (
            "A cell is empty, so some Wald intervals have no width, and those of ratios add 0.5 "
            "to every cell. The default intervals need neither."
        )


def table_notes(table: "TwoByTwo") -> Iterator[str]:
    """What could mislead a reader of this table."""
    if table.indeterminate:
        yield (
            "Figures that leave out indeterminate results can flatter a test. Report them with "
            "the worst and the best case."
        )
    if table._cells.predictive:
        yield (
            "Those with a competing event are in neither class. The sample's predictive values "
            "count them; every other figure leaves them out."
        )
    if table.threshold is not None and table.detection_prevalence.value in (0, 1):
        who = "every" if table.detection_prevalence.value else "no"
        yield f"This threshold calls {who} row positive. Check that it is on the score's own scale."
    yield from undefined_note({m.label: getattr(table, key).value for key, m in METRICS.items()})
    yield from interval_notes(table._cells, table.options)
    if math.isnan(table.mcnemar_p):
        yield "McNemar's test is undefined: there are no errors to compare."
    if table.youden.value < -1e-12:
        yield (
            "This test lies below the diagonal of chance. With its calls reversed it would have a "
            f"sensitivity of {value_text(table.fnr.value)} and a specificity of "
            f"{value_text(table.fpr.value)}: check which label or direction is positive."
        )


def table_view(table: "TwoByTwo") -> View:
    """All that a table says."""
    estimates = {key: getattr(table, key) for key in METRICS}
    tests: list[tuple[str, str, Any]] = [
        ("no_information_rate", "No-information rate", table.no_information_rate),
        ("accuracy_p", "p, accuracy above that rate", P(table.accuracy_p)),
        ("mcnemar_p", "p, McNemar: as many false positives as negatives", P(table.mcnemar_p)),
    ]
    undecided, stated = table.indeterminate, table.stated_prevalence
    others = "likelihood ratios, figures at a stated prevalence and other derived figures"
    return View(
        title=f"{3 if undecided else 2}×2 table of {table.label}",
        lead="" if stated is None else f"Figures are for a stated prevalence of {percent(stated)}.",
        tables=[
            counts_table(table),
            *([_cases_table(table, undecided)] if undecided else []),
            metrics_table(table, list(METRICS)),
            Table.of_rows(None, "", {"a": "In this sample", "b": ""}, (t[1:] for t in tests)),
        ],
        data={
            "name": table.name,
            "rule": table.rule,
            "threshold": table.threshold,
            **dict(zip(("tp", "fn", "fp", "tn"), table._cells.numbers(), strict=True)),
            "n_dropped": table.n_dropped,
            **estimates,
            **{key: value for key, _, value in tests},
            "chance": table.chance,
            "indeterminate": _cases_data(undecided) if undecided else None,
        },
        notes=table.notes,
        summary=_summary(table),
        methods=[
            *([Method(f"A result was positive where {table.label}.")] if table.rule else []),
            *interval_methods(table.options, table._cells.plain, others),
            *design_methods(table.rows),
        ],
    )


def counts_table(table: "TwoByTwo") -> Table:
    """The cells, with the test's result in the rows and the truth in the columns."""
    calls, counts = counts_by_call(table)
    columns = [f"Truth: {name}" for name in table.class_names]
    return cross_table("", [f"Test {call}" for call in calls], columns, counts)


def counts_by_call(table: "TwoByTwo") -> tuple[list[str], list[list[float]]]:
    """Each result of the test, with its count among the positives and among the negatives."""
    counts = {"positive": [table.tp, table.fp]}
    if table.indeterminate:
        counts["indeterminate"] = [table.indeterminate.positives, table.indeterminate.negatives]
    counts["negative"] = [table.fn, table.tn]
    return list(counts), list(counts.values())


def metrics_table(table: "TwoByTwo", keys: Sequence[str], title: str = "") -> Table:
    """Figures with their n/N, and what a random classifier would score."""
    chance = table.chance
    lines = [
        (
            capitalized(METRICS[key].label),
            getattr(table, key),
            fraction_text(METRICS[key].at(table.stated_prevalence), table._cells),
            chance[key],
        )
        for key in keys
    ]
    labels = {"figure": "", "estimate": "Estimate", "counts": "n/N", "chance": "By chance"}
    without = "Without the indeterminate results" if table.indeterminate else title
    return Table.of_rows(None, without, labels, lines)


def _cases_table(table: "TwoByTwo", undecided: "Indeterminate") -> Table:
    cases = (undecided.worst, table, undecided.best)
    labels = {"figure": "", "worst": "All wrong", "without": "Left out", "best": "All right"}
    lines = [(capitalized(METRICS[k].label), *(getattr(x, k) for x in cases)) for k in _MAIN]
    title = f"The worst and the best case. Indeterminate: {undecided.share} of all results"
    return Table.of_rows(None, title, labels, lines)


def _cases_data(undecided: "Indeterminate") -> dict[str, Any]:
    return vars(undecided) | {"worst": undecided.worst.view(), "best": undecided.best.view()}


def _summary(table: "TwoByTwo") -> str:
    stated = table.stated_prevalence
    at = f"a stated prevalence of {percent(stated)}" if stated else "the sample's prevalence"
    text = (
        f"The sensitivity of {table.label} was {table.sensitivity} and its specificity "
        f"{table.specificity}. At {at}, the positive predictive value was {table.ppv} and the "
        f"negative predictive value {table.npv}."
    )
    if undecided := table.indeterminate:
        worst, best = undecided.worst, undecided.best
        text += (
            f" These leave out indeterminate results, a share of {undecided.share}; counting them "
            f"as all wrong or all right gave a sensitivity of {worst.sensitivity:.3f} or "
            f"{best.sensitivity:.3f} and a specificity of {worst.specificity:.3f} or "
            f"{best.specificity:.3f}."
        )
    return text
