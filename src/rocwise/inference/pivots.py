"""Interval methods. Each gives its limits at any level, and the p-value that agrees with them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..core.distributions import critical_value, p_value, quantile, upper_tail
from ..core.estimate import UNBOUNDED, Estimate
from ..kernels.arrays import Floats

_FARTHEST = 37.0  # the normal tail underflows beyond this


def bisect(beyond: Callable[[float], bool], inside: float, outside: float) -> float:
    """The point between `inside` and `outside` where `beyond` turns true."""
    if not beyond(outside):
        return outside
    for _ in range(60):
        middle = (inside + outside) / 2
        inside, outside = (inside, middle) if beyond(middle) else (middle, outside)
    return inside


@dataclass(frozen=True, eq=False)
class Pivot:
    """An estimate with its sampling distribution. A subclass defines `limit` or `z`, or both.

    Attributes:
        bounds: The range of the statistic. Finite, unless the subclass defines `limit`.
        df: The degrees of freedom where `z` follows Student's t.
    """

    value: float
    se: float
    method: str = field(default="", kw_only=True)
    bounds: tuple[float, float] = field(default=UNBOUNDED, kw_only=True)
    df: float = field(default=math.inf, kw_only=True)

    def limit(self, deviate: float) -> float:
        """The confidence limit `deviate` standard normal or t units away: below if negative."""
        end = self.bounds[deviate > 0]
        if math.isnan(self.z((self.value + end) / 2)):
            return math.nan
        return bisect(lambda null: abs(self.z(null)) > abs(deviate), self.value, end)

    def z(self, null: float) -> float:
        """The test statistic against `null`: positive where the estimate lies above it."""
        if math.isnan(self.limit(1.0)):
            return math.nan
        if null == self.value:
            return 0.0
        side = math.copysign(1, null - self.value)
        return -side * bisect(lambda q: side * (self.limit(side * q) - null) >= 0, 0, _FARTHEST)

    def limits(self, level: float) -> tuple[float, float]:
        """The two-sided interval."""
        deviate = critical_value(level, self.df)
        return self.limit(-deviate), self.limit(deviate)

    def p(self, null: float, alternative: str = "two-sided") -> float:
        """The p-value against `null`."""
        return p_value(self.z(null), alternative, self.df)

    def estimate(self, level: float) -> Estimate:
        """The value with its interval."""
        return Estimate(self.value, *self.limits(level), self.se, level, self.method)

    def _clipped(self, limit: float) -> float:
        return min(max(limit, self.bounds[0]), self.bounds[1])  # NaN stays, by this order


@dataclass(frozen=True, eq=False)
class Wald(Pivot):
    """Value ± z·SE, cut to the bounds. A zero SE gives an interval of zero width."""

    def limit(self, deviate: float) -> float:
        return self._clipped(self.value + deviate * self.se)

    def z(self, null: float) -> float:
        gap = self.value - null
        if self.se == 0:
            return math.copysign(math.inf, gap) if gap else 0.0
        return gap / self.se


@dataclass(frozen=True, eq=False)
class TransformedWald(Pivot):
    """Wald on a scale that sends the bounds to infinity: log, logit or Fisher's z.

    The lower bound must be finite. The interval is undefined where the value lies on a bound.
    """

    def limit(self, deviate: float) -> float:
        low, high = self.bounds
        if not low < self.value < high:
            return math.nan
        odds = math.exp(min(self._link(self.value) + deviate * self._link_se(), 700))
        return low + (odds if high == math.inf else (high - low) * odds / (1 + odds))

    def z(self, null: float) -> float:
        low, high = self.bounds
        if not low < self.value < high:
            return math.nan
        if not low < null < high:
            return math.copysign(math.inf, self.value - null)
        return Wald(self._link(self.value), self._link_se()).z(self._link(null))

    def _link(self, x: float) -> float:
        low, high = self.bounds
        return math.log((x - low) / (1 if high == math.inf else high - x))

    def _link_se(self) -> float:
        low, high = self.bounds
        return self.se * (1 / (self.value - low) + 1 / (high - self.value))


@dataclass(frozen=True, eq=False)
class InvertedTest(Pivot):
    """Every value that the test `statistic(null)` does not reject. It must fall as null rises."""

    statistic: Callable[[float], float]

    def z(self, null: float) -> float:
        return self.statistic(null)


@dataclass(frozen=True, eq=False)
class ExplicitLimits(Pivot):
    """An interval given by `at(deviate)`, which must rise with the deviate."""

    at: Callable[[float], float]

    def limit(self, deviate: float) -> float:
        return self._clipped(self.at(deviate))


@dataclass(frozen=True, eq=False)
class BootstrapPercentile(Pivot):
    """Quantiles of bootstrap replicates, moved by BCa's bias and acceleration (Efron 1987)."""

    replicates: Floats
    bias: float = 0.0
    acceleration: float = 0.0

    @classmethod
    def of(cls, value: float, replicates: Floats, acceleration: float | None = None) -> Pivot:
        """The percentile interval, or with `acceleration` BCa. Undefined replicates drop out."""
        method = "bootstrap" if acceleration is None else "bca"
        known = np.sort(replicates[~np.isnan(replicates)])
        if math.isnan(value) or 2 * len(known) < len(replicates):
            return Wald(value, math.nan, method=method)
        se = float(np.std(known, ddof=1)) if np.isfinite(known).all() else math.nan
        if acceleration is None:
            return cls(value, se, known, method=method)
        below = (known.searchsorted(value) + known.searchsorted(value, "right") + 1) / 2
        bias = quantile(float(below) / (len(known) + 1))
        return cls(value, se, known, bias, acceleration, method=method)

    def limit(self, deviate: float) -> float:
        shifted = self.bias + deviate
        moved = self.bias + shifted / max(1 - self.acceleration * shifted, 1e-9)
        place = upper_tail(-moved) * (len(self.replicates) - 1)
        below, above = (float(self.replicates[i]) for i in (math.floor(place), math.ceil(place)))
        if math.isfinite(above - below):
            limit = below + (above - below) * (place % 1)
        else:
            limit = above if deviate > 0 else below
        return max(limit, self.value) if deviate > 0 else min(limit, self.value)

    def z(self, null: float) -> float:
        finest = -quantile(1 / (len(self.replicates) + 1))  # resampling cannot show a smaller p
        return float(np.clip(super().z(null), -finest, finest))
