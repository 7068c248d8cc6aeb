"""Risks of bias in the analysis, after the concerns of PROBAST's analysis domain."""

from collections.abc import Iterator, Sequence

from ..core.errors import plural
from ..core.row_totals import RowTotals
from ..core.tallied import Tallied
from ..methods.comparison.contrast import Contrast
from ..methods.curves.result import Curve
from ..methods.cutoffs.grey_zones import GreyZone
from ..methods.cutoffs.result import Cutpoint
from ..methods.folds.result import CrossValidated
from ..methods.risk.calibration_result import Calibration
from ..methods.tables.result import TwoByTwo
from .document import Block, Items, Text
from .ingredients import Ingredients

CONCERN, CLEAR = "Concern", "No concern"
_ENOUGH_EVENTS = 100


def checks(ingredients: Ingredients) -> list[Block]:
    """The risks that the data show, and questions for the author. Empty without subjects."""
    found = [*_of_rows(ingredients.samples), *_of_analyses(ingredients)]
    blocks: list[Block] = [*sorted(found, key=lambda text: text.tag != CONCERN)]
    if questions := list(_questions(ingredients)):
        blocks.append(Items("For the author to answer, since the data cannot", questions))
    return blocks


def _of_rows(samples: Sequence[Tallied]) -> Iterator[Text]:
    if not samples:
        return
    fewest = min(min(sample.n_positive, sample.n_negative) for sample in samples)
    size = f"The smaller class has {plural(fewest, 'row')}"
    if fewest < _ENOUGH_EVENTS:
        advice = f"Under {_ENOUGH_EVENTS}, estimates are imprecise: read the intervals."
        yield Text(f"Too few events. {size}. {advice}", CONCERN)
    else:
        yield Text(f"Enough events. {size}.", CLEAR)
    worst = max(samples, key=_loss)
    if lost := worst.rows.n_dropped:
        share = lost / (lost + worst.n_positive + worst.n_negative)
        by_class = f" By class, they are {worst.rows.loss_text()}." * bool(worst.rows.losses)
        yield Text(
            f"Rows were left out: {lost:,} ({100 * share:.3g}%) for {worst.name}.{by_class} If the "
            "reason is related to the condition or the result, the estimates are biased.",
            CONCERN,
        )
    else:
        yield Text("No row was left out of the analysis.", CLEAR)
    if all(sample.rows.clustered for sample in samples):
        yield Text("Dependent rows are allowed for: the intervals are by cluster.", CLEAR)


def _loss(sample: Tallied) -> tuple[float, int]:
    """The largest share that was left out, of one class or of all rows, and the number."""
    rows = sample.rows
    overall = rows.n_dropped / (rows.n_dropped + rows.count())
    return max([overall, *(loss.share for loss in rows.losses.values())]), rows.n_dropped


def _of_analyses(ingredients: Ingredients) -> Iterator[Text]:
    if ingredients.has(Cutpoint, GreyZone):
        yield Text(
            "A cut-off was chosen on these data, so its apparent estimates flatter it. Report "
            "the corrected ones, and confirm the cut-off in new subjects.",
            CONCERN,
        )
    if ingredients.has(Calibration):
        yield Text("Calibration was assessed, as well as discrimination.", CLEAR)
    elif any(map(_could_be_risks, ingredients.curves)):
        yield Text(
            "Calibration was not assessed, though scores lie between 0 and 1. If they are "
            "predicted risks, a good AUC does not make them right: analyse them as risks.",
            CONCERN,
        )


def _questions(ingredients: Ingredients) -> Iterator[str]:
    if ingredients.has(CrossValidated):
        yield "Were scaling, selection and tuning all redone within each training fold?"
    designs = [*ingredients.each(RowTotals), *(sample.rows for sample in ingredients.samples)]  # type: ignore[type-abstract]
    if not designs:
        return
    yield (
        "Were the models fitted, or the markers selected, on these same rows? Then every "
        "estimate here is optimistic."
    )
    if any(x.paired and x.options.interval == "delong" for x in ingredients.each(Contrast)):
        yield (
            "Are the models nested, and scored on the rows that they were fitted to? Then DeLong's "
            "test is invalid: use a likelihood-ratio test."
        )
    if any(not rows.clustered for rows in designs):
        yield (
            "Does any subject have more than one row? Dependent rows make the intervals too "
            "narrow, unless the analysis is by cluster."
        )
    if ingredients.curves and ingredients.has(TwoByTwo) and not ingredients.has(Cutpoint):
        yield "Was the cut-off really fixed before these data were seen?"
    if ingredients.curves and not ingredients.has(Calibration):
        yield "Will a score be read as a probability? Its calibration was not assessed here."
    if ingredients.samples:
        yield (
            "Were cases and controls recruited separately? Then the sample's prevalence is "
            "artificial, and so are predictive values, precision, calibration and net benefit."
        )
    yield "Was the truth established in everyone alike, and without knowing the test's result?"


def _could_be_risks(curve: Curve) -> bool:
    scores = curve.thresholds.compressed()
    return scores.dtype.kind == "f" and bool(scores.min() >= 0 and scores.max() <= 1)
