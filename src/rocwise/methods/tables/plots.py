"""The charts of tables."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.estimate import Estimate
from ...core.metrics import METRICS
from ...core.tally import rates
from ...view.charts import Axis, Chart, Heatmap, Line, Mark, Points, Ribbon, Rule, roc_space
from ...view.content import Count
from ...view.wording import value_text

MOST_LABELLED = 20
_BANDS = ", with pointwise confidence bands"


def roc_point(sensitivity: Estimate, specificity: Estimate, label: str, **style: Any) -> Points:
    """A test as a point of ROC space, with the intervals of both rates."""
    return Points(
        [1 - specificity.value],
        [sensitivity.value],
        x_range=([1 - specificity.high], [1 - specificity.low]),
        y_range=([sensitivity.low], [sensitivity.high]),
        label=label,
        **style,
    )


def point_chart(
    label: str, estimates: Mapping[str, Estimate], *cases: Mapping[str, Estimate]
) -> Chart:
    """A table in ROC space, between its worst and its best case where it has those."""
    marks = [roc_point(estimates["sensitivity"], estimates["specificity"], label)]
    if cases:
        x, y = ([case[key].value for case in cases] for key in ("fpr", "sensitivity"))
        marks.append(Points(x, y, texts=["worst case", "best case"], hollow=True))
    return roc_space(marks, "Sensitivity and specificity with their confidence intervals.")


def matrix_chart(
    counts: Any, rows: tuple[str, Sequence[str]], columns: tuple[str, Sequence[str]]
) -> Chart:
    """Counts, shaded by their share of their column. Each axis is a title with its labels."""
    counts = np.asarray(counts, float)
    shades = rates(np.c_[counts.T, counts.sum(axis=0)])[:, :-1].T
    few = len(counts) <= MOST_LABELLED
    texts = [[value_text(Count(count)) if few else "" for count in line] for line in counts]
    x, y = (dict(enumerate(labels)) if few else None for _, labels in (columns, rows))
    return Chart(
        Axis(columns[0], (-0.5, counts.shape[1] - 0.5), ticks=x),  # type: ignore[arg-type]
        Axis(rows[0], (len(counts) - 0.5, -0.5), ticks=y),  # type: ignore[arg-type]
        [Heatmap(shades, texts)],
        caption=f"{rows[0]} against {columns[0]}. Shading shows a cell's share of its column.",
    )


def predictive_chart(name: str, estimates: Mapping[str, Estimate], stated: float | None) -> Chart:
    """Both predictive values against prevalence, with bands from the likelihood ratios' limits."""
    odds = np.exp(np.linspace(-9, 9, 241))
    prevalence = odds / (1 + odds)

    def risks(ratio: Estimate) -> Any:
        return 1 - 1 / (1 + np.outer([ratio.value, ratio.low, ratio.high], odds))

    whose = "Stated" if stated else "The sample's"
    marks: list[Mark] = [
        Rule(x=estimates["prevalence"].value, series=None, label=f"{whose} prevalence")
    ]
    values = {"ppv": risks(estimates["lr_positive"]), "npv": 1 - risks(estimates["lr_negative"])}
    for series, (key, (value, low, high)) in enumerate(values.items()):
        label = f"{name}: {METRICS[key].label}"
        marks += [
            Ribbon(prevalence, low, high, _BANDS, series=series),
            Line(prevalence, value, label=label, series=series),
        ]
    caption = f"Predictive values at each prevalence{_BANDS}."
    axes = Axis("Prevalence", (0, 1)), Axis("Predictive value", (0, 1))
    return Chart(*axes, marks, legend="below", caption=caption)
