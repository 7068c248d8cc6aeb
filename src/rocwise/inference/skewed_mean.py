"""The default interval of a statistic that is close to a mean of skewed contributions."""

import math

from ..core.estimate import UNBOUNDED
from ..core.influence import Influence
from .pivots import ExplicitLimits, Pivot


def skew_corrected_interval(
    value: float,
    influence: Influence,
    bounds: tuple[float, float] = UNBOUNDED,
    inflation: float = 1.0,
    df: float = math.inf,
) -> Pivot:
    """Every t with (t − value)² ≤ z²·V(t), where V(t) = v + (t − value)·κ₃/v.

    That is how a mean's variance v moves when its distribution, with third cumulant κ₃, is tilted
    to have the mean t. For a Poisson count it gives the usual score interval.

    Args:
        inflation: A factor on v for the limits. The reported standard error stays without it.
    """
    se, skew = math.sqrt(influence.variance()), 3 * influence.acceleration()
    unit = se * math.sqrt(inflation) if se > 1e-13 * abs(value) else math.nan

    def limit(deviate: float) -> float:
        return value + unit * deviate * (skew * deviate + math.hypot(1, skew * deviate))

    return ExplicitLimits(value, se, limit, method="skewed-score", bounds=bounds, df=df)
