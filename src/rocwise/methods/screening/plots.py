"""The volcano plot of a screen."""

from collections.abc import Sequence

import numpy as np

from ...view.charts import Axis, Chart, Mark, Points, Rule
from .wording import DISCOVERY, Columns


def volcano(names: Sequence[str], columns: Columns, direction: str) -> Chart:
    """Each feature's AUC, in one direction for all, against −log₁₀ p."""
    auc = columns["auc"]
    turned = (columns["direction"] == "lower") & (direction == "either")
    x, y = np.where(turned, 1 - auc, auc), -np.log10(np.maximum(columns["p"], 1e-300))
    found = columns["q"] < DISCOVERY
    marks: list[Mark] = [
        Rule(x=0.5, series=None),
        Points(x[~found], y[~found], series=None, faint=True),
    ]
    if found.any():
        label = f"q under {DISCOVERY} ({found.sum():,})"
        marks.append(Points(x[found], y[found], sizes=0.5, series=1, label=label))
    for wing in (x > 0.5, x < 0.5):  # more names than these would overlap
        if (among := np.flatnonzero(found & wing)).size:
            top = among[[np.argmax(y[among])]]
            marks.append(Points(x[top], y[top], texts=[names[top[0]]], sizes=0.5, series=1))
    way = "lower" if direction == "lower" else "higher"
    return Chart(
        Axis(f"AUC, with {way} values pointing to the condition", (0, 1)),
        Axis("−log₁₀ p"),
        marks,
        legend="lower right",
        caption="Each feature's AUC against the strength of the evidence that the classes differ.",
    )
