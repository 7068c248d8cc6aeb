"""Score intervals, which take the variance at each candidate value rather than at the estimate."""

import math
from typing import Any, TypeVar

import numpy as np

from ..kernels.arrays import Floats
from .pivots import UNIT, ExplicitLimits, InvertedTest, Pivot

Number = TypeVar("Number", float, Floats)


def wilson_limit(share: Any, size: Any, deviate: Any) -> Any:
    """Wilson's (1927) limit for a proportion: the lower one where `deviate` is negative."""
    pull = deviate**2 / size
    reach = deviate * np.sqrt(share * (1 - share) / size + pull / (4 * size))
    limit = np.clip((share + pull / 2 + reach) / (1 + pull), 0, 1)
    # Rounding must not leave a share of 0 or 1 outside its own interval.
    return np.where(deviate < 0, np.minimum(limit, share), np.maximum(limit, share))


def wilson(share: float, size: float) -> Pivot:
    """Wilson's interval for a proportion of `size` rows, which may be an effective size."""
    size = size if size > 0 else math.nan
    return ExplicitLimits(
        share,
        math.sqrt(share * (1 - share) / size),
        lambda deviate: float(wilson_limit(share, size, deviate)),
        method="wilson",
        bounds=UNIT,
    )


def newcombe_variance(auc: Number, m: Any, n: Any) -> Number:
    """The variance of an AUC with m positives and n negatives, in Newcombe's (2006) model."""
    shape = 1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    variance: Number = auc * (1 - auc) / (m * n) * shape
    return variance


def variance_scale(auc: Any, variance: Any, m: Any, n: Any) -> Any:
    """k: the shrunken ratio of the observed variance to Newcombe's."""
    model = np.asarray(newcombe_variance(auc, m, n))
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where((model > 0) | np.isnan(variance), variance / model, 1.0)
    return shrunken_variance_ratio(ratio, 4 * np.minimum(m, n) * auc * (1 - auc))


def shrunken_variance_ratio(ratio: Any, varying: Any, prior: float = 10) -> Any:
    """The ratio r of an observed variance to a model's, shrunken towards 1 where it is below 1.

    It is max(r, (n·r + prior)/(n + prior)), where n is the number of rows that vary. Small samples
    often underestimate a variance, and so only a low ratio is shrunken.
    """
    return np.maximum(ratio, (varying * ratio + prior) / (varying + prior))


def auc_score_interval(auc: float, variance: float, m: float, n: float) -> Pivot:
    """The default AUC interval: every t with (A − t)² ≤ z²·k·V(t). m and n are effective sizes."""
    m, n = (float(size) if size > 0 else math.nan for size in (m, n))
    scale = float(variance_scale(auc, variance, m, n))

    def statistic(null: float) -> float:
        spread = math.sqrt(scale * newcombe_variance(null, m, n))
        if spread == 0:
            return math.copysign(math.inf, auc - null) if auc != null else 0.0
        return (auc - null) / spread

    small_sample = 4 * min(m, n) * auc * (1 - auc) < 8
    return InvertedTest(
        auc, math.sqrt(variance), statistic, method="score", bounds=UNIT, small_sample=small_sample
    )
