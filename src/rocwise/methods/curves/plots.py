"""The charts of one curve's scores and thresholds."""

from dataclasses import replace

import numpy as np

from ...core.tally import Tally
from ...kernels.arrays import Floats
from ...view.charts import Axis, Bars, Chart, Line, Mark, Points, Ribbon

# Enough points that no printer can show the ones left out.
DRAWN_POINTS = 4000


def roc_line(tally: Tally, label: str) -> Line:
    """The curve as a mark."""
    points = tally.thinned(DRAWN_POINTS)
    return Line(tally.fpr[points], tally.tpr[points], label=label)


def with_band(chart: Chart, fpr: Floats, low: Floats, high: Floats, kind: str) -> Chart:
    """A curve's chart, with its confidence band behind it."""
    caption = f"ROC curve with its {kind} confidence band (shaded)."
    return replace(chart, marks=[Ribbon(fpr, low, high), *chart.marks], caption=caption)


def threshold_chart(tally: Tally, name: str) -> Chart:
    """Sensitivity and specificity against the threshold."""
    points = tally.thinned(DRAWN_POINTS)[1:]
    positions, axis = threshold_axis(tally, name)
    x = np.repeat(positions[points - 1], 2)[1:]
    rates = {"Sensitivity": tally.tpr[points], "Specificity": 1 - tally.fpr[points]}
    # A threshold between two scores gives the table of the next score towards the positive end.
    marks: list[Mark] = [
        Line(x, np.repeat(rate, 2)[:-1], label=label, series=series)
        for series, (label, rate) in enumerate(rates.items())
    ]
    if axis.ticks:  # with few thresholds, show which end of each step belongs to its tick
        marks += [Points(positions, y, series=series) for series, y in enumerate(rates.values())]
    caption = f"Sensitivity and specificity of {name} at each threshold."
    return Chart(axis, Axis("Rate", (0, 1)), marks, caption=caption)


def scores_chart(tally: Tally, name: str, class_labels: tuple[str, str]) -> Chart:
    """Each class's scores as a histogram, the positives up and the negatives down."""
    positions, axis = _positions(tally, name)
    edges = _bin_edges(positions, tally.positives + tally.negatives, axis)
    positions = np.clip(positions, edges[0], edges[-1])
    shares = [
        np.histogram(positions, edges, weights=mass)[0] / (mass.sum() or 1)
        for mass in (tally.positives, tally.negatives)
    ]
    top = 1.1 * max(share.max() for share in shares)
    step = next(s for s in (0.01, 0.02, 0.05, 0.1, 0.2, 0.5) if top / s < 4)
    ticks = {k * step: f"{abs(k * step):.0%}" for k in range(-int(top / step), int(top / step) + 1)}
    marks = [
        Bars(edges, shares[0], label=class_labels[0], series=1),
        Bars(edges, -shares[1], label=class_labels[1], series=0),
    ]
    caption = f"The distribution of {name} in those with (up) and without (down) the condition."
    if tally.scale.limits:
        caption += " Results past a limit of measurement are drawn at that limit."
    return Chart(axis, Axis("Share of the class", (-top, top), ticks=ticks), marks, caption=caption)


def threshold_axis(tally: Tally, name: str) -> tuple[Floats, Axis]:
    """Where each level stands on an axis of thresholds."""
    sign = "≥" if tally.scale.direction == "higher" else "≤"
    return _positions(tally, f"Threshold (positive if {name} {sign} it)")


def _positions(tally: Tally, label: str) -> tuple[Floats, Axis]:
    """Where each level stands on an axis. A few ratings or categories each get a tick."""
    scores = tally.scale.scores(tally.keys)
    if tally.scale.is_labelled:
        places = np.arange(len(scores), dtype=float)
        places = places[::-1] if tally.scale.direction == "higher" else places
        return places, Axis(label, ticks=dict(zip(places, map(str, scores), strict=True)))
    places = scores.astype(float)
    if len(places) <= 12 and np.abs(places).max() < 1e6 and not np.any(places % 1):
        return places, Axis(label, ticks={place: f"{place:.0f}" for place in places})
    finite = places[np.isfinite(places)]
    # On a linear axis, a long tail would crowd most scores into one bar.
    skewed = len(finite) > 12 and finite.min() > 0 and finite.max() > 6 * np.median(finite)
    return places, Axis(label, scale="log" if skewed else "linear")


def _bin_edges(positions: Floats, mass: Floats, axis: Axis) -> Floats:
    finite = positions[np.isfinite(positions)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    if low == high or (axis.ticks and high - low < 60):
        return np.arange(high - low + 2) + low - 0.5
    bins = int(np.clip(2.5 * mass.sum() ** (1 / 3), 8, 50))
    edges: Floats = (np.geomspace if axis.scale == "log" else np.linspace)(low, high, bins + 1)
    return edges
