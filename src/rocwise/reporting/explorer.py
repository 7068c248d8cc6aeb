"""The data of the page's threshold explorer: thresholds and counts, and nothing of any row."""

from typing import Any

from ..core.distributions import critical_value
from ..core.estimate import percent
from ..methods.curves.result import Curve
from ..methods.tables.result import TwoByTwo
from .document import Chapter, Explorer, Text
from .ingredients import Ingredients

# All the curves of a page share this many points, so that its size does not grow with the rows.
_POINTS = 8000


def explorer(ingredients: Ingredients) -> Chapter:
    """The explorer of a report's curves, each opening at its 2×2 table, or else its best point."""
    if not (curves := ingredients.curves):
        return Chapter("")
    tables = [table for table in ingredients.each(TwoByTwo) if table.rule]
    start = {table.name: table for table in reversed(tables)}
    prevalence = next(filter(None, (table.stated_prevalence for table in tables)), None)
    most = max(100, min(2000, _POINTS // len(curves)))
    data = {
        "curves": [_curve(curve, start.get(curve.name), most) for curve in curves],
        "prevalence": prevalence,
    }
    guide = Text(
        "Drag along the curve, or move the slider with the arrow keys. A threshold picked here is "
        "chosen on these data, so its estimates flatter it."
    )
    return Chapter("Threshold explorer", [guide, Explorer(data)])


def _curve(curve: Curve, start: TwoByTwo | None, most: int) -> dict[str, Any]:
    tally, level = curve._tally, curve.options.level
    kept = tally.thinned(most)
    counts = zip(tally.tp[kept].tolist(), tally.fp[kept].tolist(), strict=True)
    rules = dict(zip(counts, map(tally.scale.rule, tally.thresholds[kept].tolist()), strict=True))
    positives, negatives = float(tally.tp[-1]), float(tally.fp[-1])
    opening = max(rules, key=lambda at: at[0] / positives - at[1] / negatives)
    if start is not None:
        near = [at for at in rules if abs(at[0] - start.tp) + abs(at[1] - start.fp) < 1e-6]
        opening = near[0] if near else (start.tp, start.fp)
        rules[opening] = start.rule or ""
    points = sorted(rules, key=sum)
    return {
        "name": curve.name,
        "classes": curve._class_names(),
        "positives": positives,
        "negatives": negatives,
        "rules": [rules[at] for at in points],
        "tp": [_short(tp) for tp, _ in points],
        "fp": [_short(fp) for _, fp in points],
        "start": points.index(opening),
        "thinned": len(kept) <= tally.n_levels,
        # Under weights or clusters an interval needs the rows, which the page must not hold.
        "deviate": critical_value(level) if curve._cells_at(None).plain else None,
        "level": percent(level),
    }


def _short(count: float) -> float:
    return int(count) if count == int(count) else count
