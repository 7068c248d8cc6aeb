"""The default interval of the area under part of a curve."""

import math

import numpy as np

from ...inference.effective_size import effective_size, variance_scale
from ...inference.pivots import ExplicitLimits, Pivot, Wald
from ...inference.proportions import wilson_limit
from ...inference.unseen_rows import ENOUGH_ROWS, UnseenRows, guarded
from ...kernels.arrays import Floats
from .geometry import ROUNDING, area_between

# In the model's variance, a fixed row within the range is worth this many rows that are read.
_ROWS_PER_FIXED = 8


def partial_interval(
    xy: tuple[Floats, Floats],
    ends: tuple[float, float],
    variance: float,
    sizes: tuple[float, float],
    slope: float = 1.0,
    intercept: float = 0.0,
) -> Pivot:
    """The interval of intercept + slope × area, from Wilson's for the curve's mean height.

    A sample tends to lack the most extreme rows of the class that gives x, so that the area runs
    high. The lower limit starts from the curve with part of such a row added: all of one where few
    lie in the range, and a half where many do.

    Args:
        xy: The curve's points, by rising x, from (0, 0) to (1, 1).
        ends: The range of x.
        variance: That of the area.
        sizes: The effective rows of the class that gives y, and of the one that gives x.
    """
    (x, y), (start, end), (m, n) = xy, ends, sizes
    width, scale = end - start, slope * (end - start)
    mean = float(np.minimum(area_between(x, y, start, end) / width, 1))
    value, se = intercept + scale * mean, slope * math.sqrt(variance)
    if math.isnan(value + se + m + n):
        return Wald(value, math.nan, method="partial-wilson")
    inside = n * x[x.searchsorted(max(end - ROUNDING, math.ulp(0)))]
    model = 1 / (1 / m + 1 / (_ROWS_PER_FIXED * inside))
    size = effective_size(model, mean * (1 - mean), variance / width**2)
    added = variance_scale(0.5, inside)
    lowered = min(float(area_between((n * x + added) / (n + added), y, start, end)) / width, mean)

    def limit(deviate: float) -> float:
        centre = lowered if deviate < 0 else mean
        return intercept + scale * float(wilson_limit(centre, size, deviate))

    fading = max(1 - 4 * m * mean * (1 - mean) / ENOUGH_ROWS, 0)
    unseen = UnseenRows(scale * ((start + end) / 2 - mean) * fading, m)
    bounds = intercept, intercept + scale
    pivot = ExplicitLimits(value, se, limit, method="partial-wilson", bounds=bounds)
    return guarded(pivot, [unseen])
