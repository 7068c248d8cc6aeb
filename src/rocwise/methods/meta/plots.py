"""The parts that the charts of meta-analyses share."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...core.estimate import Estimate
from ...kernels.arrays import Floats
from ...view.charts import Axis, Chart, Line, Points, forest
from .intervals import PredictionInterval
from .studies import Studies


def symbol_areas(studies: Studies) -> Floats:
    """The areas of the studies' symbols, which grow with their sizes."""
    sizes = studies.sizes.sum(axis=0)
    found: Floats = np.clip(np.sqrt(sizes / np.median(sizes)), 0.3, 5)
    return found


def pooled_forest(
    label: str,
    names: Sequence[str],
    estimates: Sequence[Estimate],
    pooled: Estimate,
    prediction: PredictionInterval,
) -> Chart:
    """The studies, and beneath them the pooled estimate and the prediction interval."""
    # By place, since studies may share a name.
    chart = forest({str(i): x for i, x in enumerate(estimates)}, label, [pooled.value])
    row, whisker = len(names) + 0.3, ([pooled.low], [pooled.high])
    marks = [
        *chart.marks,
        Points([pooled.value], [row], x_range=whisker, series=1),
        Line(list(prediction), [row + 1, row + 1], "solid", series=1),
    ]
    ticks: dict[float, str] = {row: "Pooled", row + 1: "A new study"}
    texts = {row: "{} ({} to {})".format(*pooled._texts()), row + 1: str(prediction)}
    y = Axis("", (row + 1.5, -0.5), ticks={**dict(enumerate(names)), **ticks})
    return replace(chart, y=y, marks=marks, margin={**(chart.margin or {}), **texts})
