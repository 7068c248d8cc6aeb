"""The default interval of a statistic that is close to a mean of skewed contributions."""

import math
from typing import NamedTuple

import numpy as np

from ..core.estimate import UNBOUNDED
from ..core.influence import Influence
from ..kernels.arrays import Floats
from .effective_size import PRIOR_ROWS, variance_scale
from .pivots import ExplicitLimits, Pivot


class Shrinkage(NamedTuple):
    """What a model adds where few rows carry a variance. A sample may lack those rows by chance.

    Attributes:
        inflation: The factor, 1 or more, that draws a low variance towards the model's.
        skewness: The estimate's skewness under the model.
        weight: The share of that in the skewness that is used.
    """

    inflation: float = 1.0
    skewness: float = 0.0
    weight: float = 0.0

    @classmethod
    def of(cls, terms: Floats, observed: Floats, expected: Floats) -> "Shrinkage":
        """By `variance_scale`, where the informative rows are Kish's size of the squared terms.

        Args:
            terms: The influence value of each kind of row.
            observed: How many effective rows of each kind there are.
            expected: How many the model expects.
        """
        seen, model = (float(np.sum(rows * terms**2)) for rows in (observed, expected))
        if not (seen > 0 and model > 0):
            return cls()
        scaled = terms / math.sqrt(model)
        cubes = expected * scaled * scaled * scaled
        informative, ratio = 1 / float(np.sum(cubes * scaled)), seen / model
        inflation = float(variance_scale(ratio, informative)) / ratio
        return cls(inflation, float(cubes.sum()), PRIOR_ROWS / (informative + PRIOR_ROWS))


def skew_corrected_interval(
    value: float,
    influence: Influence,
    bounds: tuple[float, float] = UNBOUNDED,
    shrinkage: Shrinkage | None = None,
    df: float = math.inf,
) -> Pivot:
    """Every t with (t − value)² ≤ z²·V(t), where V(t) = v + (t − value)·κ₃/v.

    That is how a mean's variance v moves when its distribution, with third cumulant κ₃, is tilted
    to have the mean t. For a Poisson count it gives the usual score interval.

    Args:
        shrinkage: It acts on the limits. The reported standard error stays without it.
    """
    se, skew = math.sqrt(influence.variance()), 3 * influence.acceleration()
    inflation, skewness, weight = shrinkage or Shrinkage()
    skew += weight * (skewness / 2 - skew)
    unit = se * math.sqrt(inflation) if se > 1e-13 * abs(value) else math.nan

    def limit(deviate: float) -> float:
        return value + unit * deviate * (skew * deviate + math.hypot(1, skew * deviate))

    return ExplicitLimits(value, se, limit, method="skewed-score", bounds=bounds, df=df)
