"""The default interval of a statistic that is close to a mean of skewed contributions."""

import math

import numpy as np

from ..core.estimate import UNBOUNDED
from ..core.influence import Influence
from ..kernels.arrays import Floats
from .effective_size import variance_scale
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


def variance_inflation(terms: Floats, observed: Floats, expected: Floats) -> float:
    """The factor, 1 or more, that shrinks a low variance towards a model's: see `variance_scale`.

    A small sample may lack the few large terms that make most of a variance. The informative rows
    are Kish's size of the squared terms, under the model.

    Args:
        terms: The influence value of each kind of row.
        observed: How many effective rows of each kind there are.
        expected: How many the model expects.
    """
    squares = terms**2
    seen, model = (float(np.sum(rows * squares)) for rows in (observed, expected))
    if not 0 < seen < model:
        return 1.0
    informative = 1 / np.sum(expected * (squares / model) ** 2)
    return float(variance_scale(seen / model, informative)) * model / seen
