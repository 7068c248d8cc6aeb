"""The charts of a chosen cut-off."""

from typing import TYPE_CHECKING

import numpy as np

from ...core.tally import Tally
from ...view.charts import Axis, Chart, Line, Points, Region, roc_space
from ...view.wording import capitalized
from ..curves.plots import DRAWN_POINTS, roc_line, threshold_axis
from ..tables.plots import roc_point
from .search import CutpointSearch

if TYPE_CHECKING:
    from .result import Cutpoint


def cutpoint_chart(cut: "Cutpoint", tally: Tally) -> Chart:
    """The curve, with the cut-off on it and its corrected rates beneath."""
    table, corrected = cut.table, cut.corrected
    marks = [
        roc_line(tally, ""),
        Points([table.fpr.value], [table.sensitivity.value], label=f"{table.label}, apparent"),
        roc_point(
            corrected.sensitivity, corrected.specificity, f"{table.label}, corrected", hollow=True
        ),
    ]
    caption = (
        "ROC curve with the cut-off, and its rates corrected for optimism with their intervals."
    )
    return roc_space(marks, caption)


def criterion_chart(cut: "Cutpoint", search: CutpointSearch) -> Chart:
    """The criterion against the threshold, with the cut-off's interval shaded."""
    tally, label = search.tally, cut.criterion.label
    positions, axis = threshold_axis(tally, cut.name)
    values = np.where(
        np.isfinite(search.objectives), cut.criterion.sign * search.objectives, np.nan
    )
    points = np.union1d(tally.thinned(DRAWN_POINTS), [search.point])[1:]
    best = search.optima[search.optima > 0][:DRAWN_POINTS]
    marks = [
        *_shaded_interval(cut, tally, positions, values),
        Line(positions[points - 1], values[points], label=cut.name),
        Points(positions[best - 1], values[best], label=f"Best: {cut.threshold.rule}"),
    ]
    caption = f"The {label} at each threshold. The cut-off's confidence interval is shaded."
    return Chart(axis, Axis(capitalized(label)), marks, caption=caption)


def _shaded_interval(
    cut: "Cutpoint", tally: Tally, positions: np.ndarray, values: np.ndarray
) -> list[Region]:
    low, high = cut.threshold.low, cut.threshold.high
    finite = positions[np.isfinite(positions)]
    if low != low or not len(finite) or np.isnan(values).all():
        return []
    if tally.scale.is_labelled:
        low, high = (
            x if x in (-np.inf, np.inf) else positions[tally.point(x) - 1] for x in (low, high)
        )
    x = np.clip(np.array([low, high, high, low], float), finite.min(), finite.max())
    return [Region(x, np.repeat([np.nanmin(values), np.nanmax(values)], 2), faint=True)]
