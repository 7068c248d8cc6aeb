"""Student's t for a difference, and its guard for samples in which few rows are informative."""

from dataclasses import dataclass, replace

from ..core.influence import Influence
from .effective_size import satterthwaite_df
from .pivots import Pivot, Wald
from .statistic import Statistic


def difference_df(first: Statistic, second: Statistic, *, paired: bool) -> float:
    """Satterthwaite's degrees of freedom over the groups' shares of a difference's variance."""
    assert first.influence is not None
    assert second.influence is not None
    one, other = first.influence(), second.influence()
    if paired:
        parts = _parts(first, replace(one, values=one.values - other.values))
    else:
        parts = [*_parts(first, one), *_parts(second, other)]
    return satterthwaite_df(*zip(*parts, strict=True))


def _parts(statistic: Statistic, influence: Influence) -> list[tuple[float, float]]:
    """Each group's sum of squared influence values, and its Kish size in independent units."""
    rows, parts = influence.rows, []
    for member in statistic.members:
        values = influence.values if member is None else influence.values * (member > 0)
        parts.append((float(rows.products(values[None])[0, 0]), rows.effective_units(member)))
    return parts


@dataclass(frozen=True, eq=False)
class WidenedWald(Wald):
    """Wald's test of no difference, with limits that reach at least as far as those of `other`.

    A limit that has not yet passed 0 stays Wald's, so that the interval and the test agree.
    """

    other: Pivot

    def limit(self, deviate: float) -> float:
        own = super().limit(deviate)
        if own * deviate < 0:
            return own
        return (max if deviate > 0 else min)(own, self.other.limit(deviate))

    def z(self, null: float) -> float:
        return super().z(null) if null == 0 else Pivot.z(self, null)
