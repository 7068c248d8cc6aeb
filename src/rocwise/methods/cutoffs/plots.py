"""The charts of a chosen cut-off."""

from collections.abc import Mapping

import numpy as np

from ...core.estimate import Estimate
from ...core.tally import Tally
from ...core.thresholds import Threshold
from ...view.charts import Axis, Chart, Line, Points, Region, roc_space
from ...view.wording import capitalized
from ..curves.plots import DRAWN_POINTS, roc_line, threshold_axis
from ..tables.plots import roc_point
from .search import CutpointSearch


def cutpoint_chart(tally: Tally, label: str, estimates: Mapping[str, Estimate]) -> Chart:
    """The curve, with the cut-off on it and its corrected rates beneath."""
    fpr, tpr = estimates["fpr"].value, estimates["sensitivity"].value
    corrected = estimates["corrected.sensitivity"], estimates["corrected.specificity"]
    marks = [
        roc_line(tally, ""),
        Points([fpr], [tpr], label=f"{label}, apparent"),
        roc_point(*corrected, f"{label}, corrected", hollow=True),
    ]
    caption = (
        "ROC curve with the cut-off, and its rates corrected for optimism with their intervals."
    )
    return roc_space(marks, caption)


def criterion_chart(name: str, search: CutpointSearch, threshold: Threshold) -> Chart:
    """The criterion against the threshold, with the cut-off's interval shaded."""
    tally, objectives, label = search.tally, search.objectives, search.criterion.label
    positions, axis = threshold_axis(tally, name)
    values = search.criterion.sign * np.where(np.isfinite(objectives), objectives, np.nan)
    points = np.union1d(tally.thinned(DRAWN_POINTS), [search.point])[1:]
    best = search.optima[search.optima > 0][:DRAWN_POINTS]
    marks = [
        *_shaded_interval(threshold, tally, positions, values),
        Line(positions[points - 1], values[points], label=name),
        Points(positions[best - 1], values[best], label=f"Best: {threshold.rule}"),
    ]
    caption = f"The {label} at each threshold. The cut-off's confidence interval is shaded."
    return Chart(axis, Axis(capitalized(label)), marks, caption=caption)


def _shaded_interval(
    threshold: Threshold, tally: Tally, positions: np.ndarray, values: np.ndarray
) -> list[Region]:
    low, high = threshold.low, threshold.high
    finite = positions[np.isfinite(positions)]
    if low != low or not len(finite) or np.isnan(values).all():
        return []
    if tally.scale.is_labelled:
        low, high = (
            x if x in (-np.inf, np.inf) else positions[tally.point(x) - 1] for x in (low, high)
        )
    x = np.clip(np.array([low, high, high, low], float), finite.min(), finite.max())
    return [Region(x, np.repeat([np.nanmin(values), np.nanmax(values)], 2), faint=True)]
