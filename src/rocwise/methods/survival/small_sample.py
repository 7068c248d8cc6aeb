"""Student's t for statistics whose variance rests on few cases or few controls."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace

from ...core.caching import cached
from ...inference.effective_size import satterthwaite_df
from ...inference.pivots import Pivot, Wald
from ...inference.statistic import Statistic
from ...kernels.arrays import Floats

# From this size Student's t is as good as the normal, which other packages use throughout.
MANY = 50
_NEGLIGIBLE = 1e-13


@dataclass(frozen=True, eq=False, kw_only=True)
class CaseControlStatistic(Statistic):
    """A statistic of cases and controls. `roles` gives each row's weight as either."""

    roles: Callable[[], tuple[Floats, Floats]]

    @cached
    def sizes(self) -> tuple[float, float]:
        """The Kish size of the cases, and of the controls."""
        cases, controls = map(self._kish_size, self.roles())
        return cases, controls

    @property
    def df(self) -> float:
        """The smaller Kish size less 1; infinite from `MANY` on."""
        size = min(self.sizes)
        return max(size - 1, 1) if size < MANY else math.inf

    @cached
    def variance(self) -> float:
        """The variance from its influence values."""
        assert self.influence is not None
        return self.influence().variance()

    def minus(self, other: "CaseControlStatistic", paired: bool) -> Pivot | None:
        """The difference by Student's t; None where it has no variance."""
        df, variance = min(self.df, other.df), self.variance + other.variance
        floor = _NEGLIGIBLE * variance
        if not variance > 0:
            return None
        if paired:
            assert self.influence is not None
            assert other.influence is not None
            own = self.influence()
            variance = replace(own, values=own.values - other.influence().values).variance()
        else:
            sizes = [math.ceil(min(statistic.sizes)) for statistic in (self, other)]
            df = satterthwaite_df([self.variance, other.variance], sizes)
        if variance <= floor:
            return None
        span = self.bounds[1] - self.bounds[0]
        gap, method = self.value - other.value, "Student's t on influence values"
        return Wald(gap, math.sqrt(variance), method=method, bounds=(-span, span), df=df)

    def _kish_size(self, weight: Floats) -> float:
        assert self.rows is not None
        squares = float(self.rows.products(weight[None])[0, 0])
        return float(self.rows.masses @ weight) ** 2 / squares if squares else 0.0
