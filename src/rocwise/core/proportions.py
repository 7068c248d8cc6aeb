"""Intervals for proportions and their paired differences, under any design."""

import math
from typing import Any

import numpy as np

from ..kernels.arrays import Floats
from .cells import Cells
from .metrics import SIGNED, Proportion
from .pivots import InvertedTest, Pivot
from .rows import Rows
from .score_intervals import shrunken_variance_ratio


def exact_limit(share: Any, size: Any, deviate: Any) -> Any:
    """Clopper and Pearson's (1934) limit: the lower one where `deviate` is negative."""
    from scipy.special import betaincinv, ndtr

    below = np.asarray(deviate) < 0
    count = size * np.where(below, share, 1 - share)
    limit = np.where(count > 0, betaincinv(count, size - count + 1, ndtr(-np.abs(deviate))), 0)
    return np.where(below, np.minimum(limit, share), np.maximum(1 - limit, share))


def effective_size(cells: Cells, share: Proportion) -> float:
    """The number of independent rows that would give a proportion its variance."""
    total = float(share.whole @ cells.mass)
    if cells.products is None or total <= 0:
        return total
    rate = float(share.part @ cells.mass) / total
    spread = float(cells.squares(share.part - rate * share.whole))
    products = cells.products if cells.fixed is None else cells.fixed
    kish = total**2 / float(share.whole @ products @ share.whole)
    return design_effective_size(kish, rate * (1 - rate), spread / total**2)


def paired_difference(rows: Rows, gaps: Floats, member: Floats) -> Pivot:
    """Tango's (1998) score interval for a paired difference. Its test of 0 is McNemar's.

    Args:
        gaps: 1 for a row that counts towards the first proportion alone, -1 for the second alone.
        member: 1 for the rows that both proportions are of.
    """
    size = total = float(rows.masses @ member)
    first, second = (float(rows.masses @ (gaps == side)) / total for side in (1, -1))
    gap = first - second
    spread = first + second - gap**2
    if not rows.simple:
        variance = float(rows.products((gaps - gap * member)[None])[0, 0]) / total**2
        size = design_effective_size(rows.effective_size(member > 0), spread, variance)

    def statistic(null: float) -> float:
        slope = (2 - gap) * null - first - second
        root = math.sqrt(max(slope**2 + 8 * second * null * (1 - null), 0))
        variance = ((root - slope) / 2 + null * (1 - null)) / size
        if variance <= 0:
            return math.copysign(math.inf, gap - null) if gap != null else 0.0
        return (gap - null) / math.sqrt(variance)

    return InvertedTest(gap, math.sqrt(spread / size), statistic, method="mcnemar", bounds=SIGNED)


def design_effective_size(kish: float, spread: float, variance: float) -> float:
    """Kish's size, scaled to the design's own `variance`. `spread` is that of a single row."""
    if spread < 1e-12:
        return kish
    ratio = variance * kish / spread / (1 - 1 / max(kish, 2))
    return kish / float(shrunken_variance_ratio(ratio, 4 * kish * spread))
