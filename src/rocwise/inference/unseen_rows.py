"""A guard for kinds of row that a small class may lack by chance, such as cases that look healthy.

Where hardly any row is misranked, no variance shows them, and an interval would be far too short.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from ..core.distributions import quantile, upper_tail
from .pivots import Pivot

# The guard fades away as the informative rows, 4·min(m, n)·A(1 − A), grow to this number.
ENOUGH_ROWS = 16


class UnseenRows(NamedTuple):
    """A share e of a class, none of which was drawn, moves a statistic by e·`effect`."""

    effect: Any
    size: Any

    @classmethod
    def of_auc(cls, auc: Any, m: Any, n: Any) -> "UnseenRows":
        """Rows of the smaller class that are like the other class, and so have an AUC of 0.5."""
        size = np.minimum(m, n)
        return cls((0.5 - auc) * np.maximum(1 - 4 * size * auc * (1 - auc) / ENOUGH_ROWS, 0), size)

    def shift(self, p: float) -> Any:
        """The effect of the share that a sample lacks with chance p: e = 1 − p^(1/size)."""
        return self.effect * (1 - p ** (1 / self.size))

    def chance(self, shift: float) -> float:
        """The inverse of `shift`: 0 where no share has that effect."""
        share = shift / self.effect if self.effect else math.inf
        return float((1 - share) ** self.size) if 0 <= share < 1 else 0.0


@dataclass(frozen=True, eq=False)
class Guarded(Pivot):
    """The interval `inner`, extended to every value that unseen rows leave plausible."""

    inner: Pivot
    guards: Sequence[UnseenRows]

    def limit(self, deviate: float) -> float:
        p = 2 * upper_tail(abs(deviate), self.df)
        reached = (self.value + float(guard.shift(p)) for guard in self.guards)
        return self._clipped((max if deviate > 0 else min)(self.inner.limit(deviate), *reached))

    def z(self, null: float) -> float:
        z, p = self.inner.z(null), max(guard.chance(null - self.value) for guard in self.guards)
        return math.copysign(min(abs(z), -quantile(p / 2, self.df)), z)

    def reaches_further(self, level: float) -> bool:
        """Whether the guards change a limit at this level, or the test of 0."""
        inner = replace(self.inner, df=self.df)
        return inner.limits(level) != self.limits(level) or inner.z(0) != self.z(0)


def guarded(pivot: Pivot, guards: Sequence[UnseenRows]) -> Pivot:
    """`pivot` with those of the guards that have any effect."""
    if not (active := [guard for guard in guards if abs(guard.effect) > 0]):
        return pivot
    shared = {name: getattr(pivot, name) for name in ("method", "bounds", "df")}
    return Guarded(pivot.value, pivot.se, pivot, active, **shared)


def guarded_difference(difference: Pivot, first: Pivot, second: Pivot) -> Pivot:
    """First minus second, with the guards of both."""
    own, others = (x.guards if isinstance(x, Guarded) else () for x in (first, second))
    return guarded(difference, [*own, *(x._replace(effect=-x.effect) for x in others)])
