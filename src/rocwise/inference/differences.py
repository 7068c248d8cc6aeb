"""The degrees of freedom of a difference."""

import math
from collections.abc import Sequence
from dataclasses import replace

from ..core.influence import Influence
from .effective_size import satterthwaite_df
from .statistic import Statistic

# From this many degrees of freedom, Student's t is taken as the normal, as textbooks take it.
MANY_DF = 50


def class_df(statistics: Sequence[Statistic], dimensions: int = 1) -> float:
    """Satterthwaite's degrees of freedom where each class's variance is 1 over its size.

    They are infinite from `MANY_DF` for each of the `dimensions` that are tested, and never more
    than the clusters leave. Give one statistic for each separate sample.
    """
    sizes = [size for statistic in statistics for size in statistic.effective_units]
    df = satterthwaite_df([1 / max(size, 1) for size in sizes], sizes)
    return min(df if df < MANY_DF * dimensions else math.inf, sum(x.df for x in statistics))


def difference_df(first: Statistic, second: Statistic, *, paired: bool) -> float:
    """Satterthwaite's degrees of freedom over the groups' shares of a difference's variance."""
    assert first.influence is not None
    assert second.influence is not None
    one, other = first.influence(), second.influence()
    if paired:
        parts = _parts(first, replace(one, values=one.values - other.values))
    else:
        parts = [*_parts(first, one), *_parts(second, other)]
    # Groups that share their clusters do not add their degrees of freedom.
    samples = [one.rows] if paired else [one.rows, other.rows]
    most = sum(rows.units() - 1 for rows in samples) if one.rows.clustered else math.inf
    return min(satterthwaite_df(*zip(*parts, strict=True)), most)


def _parts(statistic: Statistic, influence: Influence) -> list[tuple[float, float]]:
    """Each group's sum of squared influence values, and its Kish size in independent units."""
    rows, parts = influence.rows, []
    for member in statistic.members:
        values = influence.values if member is None else influence.values * (member > 0)
        parts.append((float(rows.products(values[None])[0, 0]), rows.effective_units(member)))
    return parts
