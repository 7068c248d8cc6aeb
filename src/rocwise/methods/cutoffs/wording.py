"""What is said of a chosen cut-off."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ...core.metrics import METRICS
from ...core.options import Options
from ...core.thresholds import Threshold, score_at
from ...view.bibliography import EFRON_1993, YOUDEN_1950
from ...view.content import Fact, Method, Table, View
from ...view.wording import capitalized
from ..tables.wording import counts_table, fraction_text, metrics_table
from .criteria import RATES
from .search import TIE_RULE, CutpointSearch

if TYPE_CHECKING:
    from .result import Cutpoint

QUANTILE_METHOD = Method(
    "The interval of a cut-off that keeps a rate inverted the score test of that rate, with a "
    "continuity correction."
)
_MOST_LISTED = 1000


def correction_method(options: Options) -> Method:
    """How optimism was taken off."""
    return Method(
        "Sensitivity and specificity were corrected for optimism by the bootstrap "
        f"({options.resamples:,} resamples, seed {options.seed}), choosing the cut-off again in "
        "each resample.",
        [EFRON_1993],
    )


def open_limit_notes(*thresholds: Threshold) -> Iterator[str]:
    """What an infinite limit means, where there is one."""
    if any(limit in (-math.inf, math.inf) for t in thresholds for limit in (t.low, t.high)):
        yield "An infinite limit means that the right cut-off may lie beyond all observed scores."


def cutpoint_notes(cut: "Cutpoint") -> Iterator[str]:
    """What could mislead a reader of this cut-off."""
    if len(cut.optima) > 1:
        yield f"{len(cut.optima):,} thresholds are equally good. Of these, {TIE_RULE}."
    if cut.table.detection_prevalence.value in (0, 1):
        who = "nobody" if cut.threshold.score is None else "everybody"
        yield f"By this criterion it is best to call {who} positive: here the score does not help."
    if math.isnan(cut.corrected.sensitivity.value):
        yield "A class is too small to resample, so what needs the bootstrap is undefined."
    yield from open_limit_notes(cut.threshold)
    yield (
        "The cut-off was chosen on these rows, so its apparent figures flatter it. Expect the "
        "corrected ones in new subjects."
    )


def cutpoint_view(cut: "Cutpoint", search: CutpointSearch) -> View:
    """All that a cut-off says."""
    table, corrected = cut.table, cut.corrected
    whole, stated = table.view(), table.stated_prevalence
    others = ["ppv", "npv", "lr_positive", "lr_negative", "accuracy"]
    percentile = Method(
        "The cut-off's interval was the expanded percentile interval of those resamples, widened "
        "for scores that the sample may have missed, as implemented in rocwise."
    )
    return View(
        title=f"Cut-off of {cut.name}",
        lead=f"Chosen for {cut.criterion}",
        facts=[
            Fact("threshold", "Positive when", cut.threshold),
            Fact("value", capitalized(cut.criterion.label), cut.value, "apparent"),
        ],
        tables=[
            _rates_table(cut),
            counts_table(table),
            metrics_table(
                table, others, f"Apparent figures{f', at {table._settings()}' * bool(stated)}"
            ),
            _optima_table(search),
        ],
        data={
            "name": cut.name,
            "criterion": cut.criterion.name,
            "rule": cut.threshold.rule,
            "n_optima": len(search.optima),
            "corrected": vars(corrected),
            "table": whole,
        },
        notes=cut.notes,
        summary=(
            f"The cut-off of {cut.name} with {cut.criterion} was {cut.threshold}. Its apparent "
            f"sensitivity was {table.sensitivity} and its specificity {table.specificity}; "
            f"corrected for optimism, they were {corrected.sensitivity} and "
            f"{corrected.specificity}."
        ),
        methods=[
            Method(
                f"The cut-off was the observed score with {cut.criterion}.",
                [YOUDEN_1950] * (cut.criterion.name == "youden"),
            ),
            correction_method(cut.options),
            QUANTILE_METHOD if cut.criterion.name in RATES else percentile,
            *whole.methods,
        ],
    )


def _rates_table(cut: "Cutpoint") -> Table:
    labels = {"rate": "", "corrected": "Corrected", "apparent": "Apparent", "counts": "n/N"}
    lines = [
        (
            rate.capitalize(),
            getattr(cut.corrected, rate),
            getattr(cut.table, rate),
            fraction_text(METRICS[rate], cut.table._cells),
        )
        for rate in RATES
    ]
    return Table.of_rows(None, "", labels, lines)


def _optima_table(search: CutpointSearch) -> Table:
    tally = search.tally
    rising = search.optima[::-1] if tally.scale.direction == "higher" else search.optima
    lines = [
        (tally.scale.rule(score_at(tally, point)), tally.tpr[point], 1 - tally.fpr[point])
        for point in rising[:_MOST_LISTED].tolist()
    ]
    labels = {"rule": "Positive when", "sensitivity": "Sensitivity", "specificity": "Specificity"}
    table = Table.of_rows("optima", "Equally good thresholds", labels, lines)
    return Table(table.key, table.title, table.fields, shown=len(lines) > 1)
