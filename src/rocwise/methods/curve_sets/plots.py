"""The charts of several curves with their cut-offs. Each curve is named by its key."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from ...core.thresholds import plain_threshold
from ...view.charts import MOST_BANDS, Chart, Panels, Picture, overlay
from ..curves.plots import dots_caption, dots_chart, rule_text, with_cutoff
from ..curves.result import Curve
from ..curves.wording import band_kind


def curves_chart(
    curves: Mapping[str, Curve], thresholds: Mapping[str, Any] = {}, *, bands: bool = True
) -> Chart:
    """The curves on one pair of axes, with bands if they are few, and a symbol at each cut-off."""
    banded = bands and len(curves) <= MOST_BANDS
    charts, rules = [], []
    for name, curve in curves.items():
        named = curve if curve.name == name else curve._renamed(name)
        charts.append(named._band_chart() if banded else named._roc_chart())
        if name in thresholds:
            threshold = plain_threshold(thresholds[name])
            charts[-1] = with_cutoff(charts[-1], curve._cells_at(threshold))
            rules.append(f"{name} {rule_text(curve._scale, threshold)}")
    several = "s" * (len(curves) > 1)
    kind = band_kind(next(iter(curves.values())).options.level, False)
    shaded = f" with {'their' if several else 'its'} {kind} confidence band{several} (shaded)"
    caption = f"ROC curve{several}{shaded * banded}. The dotted diagonal is a test that guesses."
    if rules:
        marks = "Symbols mark the cut-offs" if len(rules) > 1 else "The symbol marks the cut-off"
        caption += f" {marks}: {'; '.join(rules)}."
    return replace(overlay(charts), caption=caption)


def dots_panels(curves: Mapping[str, Curve], thresholds: Mapping[str, Any] = {}) -> Picture:
    """Each score by class, with a line at its cut-off."""
    samples = {name: curve._rows_for("A dot plot") for name, curve in curves.items()}
    charts = [dots_chart(x, name, thresholds.get(name)) for name, x in samples.items()]
    if len(charts) == 1:
        return charts[0]
    cut = any(thresholds.get(name) is not None for name in curves)
    return Panels(charts, caption=dots_caption(samples, cut))
