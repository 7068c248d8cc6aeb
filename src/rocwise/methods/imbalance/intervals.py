"""The default intervals of means over the positives: Wilson's, scaled to the data's variance."""

import math
from dataclasses import replace

from ...core.estimate import UNIT
from ...inference.effective_size import variance_scale
from ...inference.pivots import Pivot, Wald
from ...inference.proportions import wilson


def precision_interval(
    value: float, variance: float, m: float, n: float, rescaling: float = 1.0
) -> Pivot:
    """The interval of average precision or the interpolated area, from its influence variance.

    One negative at the very top lowers every precision, and a small sample often has none. So the
    negatives, too, limit the size that the binomial variance is taken at.

    Args:
        m: The effective number of positives.
        n: That of the negatives.
        rescaling: The weight of each negative, at a stated prevalence.
    """
    m, n = max(m, 1), max(n, 1)
    size = 1 / (1 / m + rescaling / (2 * n))
    pivot = _scaled_wilson(value, variance * (1 + 2 / min(m, n)), size, 10)
    return replace(pivot, se=math.sqrt(variance))


def gain_interval(
    value: float, variance: float, m: float, n: float, rescaling: float = 1.0
) -> Pivot:
    """The interval of a gain, from the same. Only rescaled negatives limit the size."""
    m, n = max(m, 1), max(n, 1)
    return _scaled_wilson(value, variance, m / max(m / n * (rescaling - 1), 1), 4)


def _scaled_wilson(value: float, variance: float, size: float, prior: float) -> Pivot:
    """Every t with (value − t)² ≤ z²·k·t(1 − t)/size, where k brings that to `variance`."""
    if math.isnan(value) or math.isnan(variance):
        return Wald(value, math.nan, method="score", bounds=UNIT)
    spread = value * (1 - value)
    ratio = size * variance / spread if spread > 1e-12 else 1.0
    scale = float(variance_scale(ratio, 4 * size * spread, prior))
    return replace(wilson(value, size / scale), se=math.sqrt(variance), method="score")
