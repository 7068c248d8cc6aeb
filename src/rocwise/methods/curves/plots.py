"""The charts of one curve's scores and thresholds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.cells import Cells
from ...core.errors import listing
from ...core.sample import Sample
from ...core.scores import Scale
from ...core.tally import Tally
from ...core.thresholds import plain_threshold
from ...kernels.arrays import Floats
from ...view.charts import Axis, Bars, Chart, Dots, Line, Mark, Points, Ribbon, Rule

# Enough points that no printer can show the ones left out.
DRAWN_POINTS = 4000
_MOST_DOTS = 1000  # of one class
_AT_LIMITS = " Results past a limit of measurement are drawn at that limit."


def roc_line(tally: Tally, label: str) -> Line:
    """The curve as a mark."""
    points = tally.thinned(DRAWN_POINTS)
    return Line(tally.fpr[points], tally.tpr[points], label=label)


def with_band(chart: Chart, fpr: Floats, low: Floats, high: Floats, kind: str) -> Chart:
    """A curve's chart, with its confidence band behind it."""
    band = Ribbon(fpr, low, high, f" with its {kind} confidence band (shaded)")
    return replace(chart, marks=[band, *chart.marks], caption=f"ROC curve{band.mention}.")


def with_cutoff(chart: Chart, cells: Cells) -> Chart:
    """A curve's chart, with a symbol at the point that has these cells."""
    tp, fn, fp, tn = cells.mass
    *beneath, line = chart.marks
    assert isinstance(line, Line)
    with np.errstate(invalid="ignore"):
        point = fp / (fp + tn), tp / (tp + fn)
    return replace(chart, marks=[*beneath, replace(line, marked=point)])


def rule_text(scale: Scale, threshold: Any) -> str:
    """A threshold with its operator as print has it: "≥ 15"."""
    rule = scale.rule(threshold)
    return {">=": "≥", "<=": "≤"}.get(rule[:2], rule[:2]) + rule[2:]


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
        caption += _AT_LIMITS
    return Chart(axis, Axis("Share of the group", (-top, top), ticks=ticks), marks, caption=caption)


def dots_chart(sample: Sample, name: str, threshold: Any = None) -> Chart:
    """Each subject's score as a dot, by class, with the medians and a line at the threshold."""
    tally, threshold = sample.tally, plain_threshold(threshold)
    positions, axis = _positions(tally, name)
    finite = positions[np.isfinite(positions)]
    positions = np.clip(positions, *((finite.min(), finite.max()) if len(finite) else (0, 0)))
    counts, ticks = sample.rows.counts, {}
    marks: list[Mark] = []
    positive, negative = sample.labels.texts()
    classes = (
        (negative or "negative", ~sample.positive, tally.negatives),
        (positive or "positive", sample.positive, tally.positives),
    )
    for x, (label, rows, mass) in enumerate(classes):
        own = None if counts is None else counts[rows]
        reached = np.bincount(sample.level[rows], own, tally.n_levels).cumsum()
        size = round(reached[-1])
        ticks[float(x)] = f"{label} (n = {size:,})"
        if size:
            ranks = np.linspace(1, size, min(size, _MOST_DOTS)).round()
            y = positions[reached.searchsorted(ranks)]
            marks.append(Dots(x, y, _median(positions, mass), series=x))
    if threshold is not None:
        label = f"Cut-off {rule_text(tally.scale, threshold)}"
        line = _boundary(tally, positions, axis, threshold)
        marks.append(Rule(y=line, strong=True, series=None, label=label))
    caption = dots_caption({name: sample}, threshold is not None)
    x_axis = Axis("", (-0.55, 1.55), ticks=ticks)
    return Chart(x_axis, axis, marks, legend="below", caption=caption, size=(3.1, 3.3))


def dots_caption(samples: Mapping[str, Sample], cut: bool) -> str:
    """The caption of dot plots, of which some have a line at a threshold if `cut`."""
    each = samples.values()
    weighted = "weighted " * any(x.rows.weighted for x in each)
    caption = (
        f"Individual values of {listing(samples, most=20)} in those without and with the "
        f"condition. Bars are {weighted}medians{', and a dashed line is the cut-off' * cut}."
    )
    if any(max(x.n_positive, x.n_negative) > _MOST_DOTS for x in each):
        caption += f" A group of over {_MOST_DOTS:,} is drawn as that many evenly spaced quantiles."
    if any(x.scale.limits for x in each):
        caption += _AT_LIMITS
    if any(np.isinf(x.tally.keys[[0, -1]]).any() for x in each):
        caption += " Infinite values are drawn at the furthest finite one."
    return caption


def threshold_axis(tally: Tally, name: str) -> tuple[Floats, Axis]:
    """Where each level stands on an axis of thresholds."""
    sign = "≥" if tally.scale.direction == "higher" else "≤"
    return _positions(tally, f"Threshold (positive if {name} {sign} it)")


def _median(positions: Floats, mass: Floats) -> float:
    reached = mass.cumsum() / mass.sum()
    return float(positions[reached.searchsorted([0.5 - 1e-12, 0.5 + 1e-12])].mean())


def _boundary(tally: Tally, positions: Floats, axis: Axis, threshold: Any) -> float:
    """Where a threshold's line lies. One between grades leaves no doubt which side a dot is on."""
    half = 0.5 if tally.scale.direction == "higher" else -0.5
    point = tally.point(threshold)
    if axis.ticks:
        ends = np.r_[positions[0] + 2 * half, positions, positions[-1] - 2 * half]
        return float(ends[point : point + 2].mean())
    drawable = np.isfinite(float(threshold)) and (axis.scale != "log" or threshold > 0)
    return float(threshold if drawable else np.clip(float(threshold), *np.sort(positions[[0, -1]])))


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
    risks = skewed and 0.5 < finite.max() <= 1  # a log axis would crowd those near 1
    return places, Axis(label, scale="log" if skewed and not risks else "linear")


def _bin_edges(positions: Floats, mass: Floats, axis: Axis) -> Floats:
    finite = positions[np.isfinite(positions)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0.0, 0.0)
    if low == high or (axis.ticks and high - low < 60):
        return np.arange(high - low + 2) + low - 0.5
    bins = int(np.clip(2.5 * mass.sum() ** (1 / 3), 8, 50))
    edges: Floats = (np.geomspace if axis.scale == "log" else np.linspace)(low, high, bins + 1)
    return edges
