"""The default interval of an AUC, and of any other share of rightly ranked pairs."""

import math
from typing import Any, TypeVar

import numpy as np

from ..core.distributions import upper_tail
from ..core.estimate import UNIT
from ..kernels.arrays import Floats
from .effective_size import variance_scale
from .pivots import InvertedTest, Pivot
from .proportions import wilson_limit
from .unseen_rows import UnseenRows, guarded

Number = TypeVar("Number", float, Floats)

_TOLERANCE = 1e-13


def newcombe_variance(auc: Number, m: Any, n: Any) -> Number:
    """The variance of an AUC with m positives and n negatives, in Newcombe's (2006) model."""
    shape = 1 + ((m + n) / 2 - 1) * ((1 - auc) / (2 - auc) + auc / (1 + auc))
    variance: Number = auc * (1 - auc) / (m * n) * shape
    return variance


def auc_scale(auc: Any, variance: Any, m: Any, n: Any, tied: Any = 0.0) -> Any:
    """k: the shrunken ratio of the observed variance to Newcombe's.

    `tied` is the share of pairs that tie at one score. Beyond a half, as for a rare sign, fewer
    rows carry the information and the model's variance is too large.
    """
    model = np.asarray(newcombe_variance(auc, m, n))
    prior = np.minimum(2 * (1 - tied * m / (m + 2) * n / (n + 2)), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where((model > 0) | np.isnan(variance), variance / model, 1.0)
    informative = 4 * np.minimum(m, n) * auc * (1 - auc) * np.minimum(2 * (1 - tied), 1)
    return variance_scale(ratio, informative, prior)


def auc_interval(auc: float, variance: float, m: float, n: float, tied: float = 0.0) -> Pivot:
    """Every t with (A − t)² ≤ z²·k·V(t), guarded. m and n are the classes' effective rows."""
    m, n = (float(size) if size > 0 else math.nan for size in (m, n))
    scale = float(auc_scale(auc, variance, m, n, tied))

    def statistic(null: float) -> float:
        spread = math.sqrt(scale * newcombe_variance(null, m, n))
        if spread == 0:
            return math.copysign(math.inf, auc - null) if auc != null else 0.0
        return (auc - null) / spread

    se = math.sqrt(variance)
    score = InvertedTest(auc, se, statistic, method="newcombe-delong", bounds=UNIT)
    return guarded(score, [UnseenRows.of_auc(auc, m, n)])


def auc_limit(auc: Floats, variance: Floats, m: Any, n: Any, deviate: float, tied: Any) -> Floats:
    """The limits of `auc_interval` for many AUCs at once: the lower where `deviate` is negative.

    Each is Wilson's limit for a size that depends slightly on the limit, found by iteration.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        scale, limit = auc_scale(auc, variance, m, n, tied), auc
        for _ in range(200):
            at = np.clip(limit, 1e-15, 1 - 1e-15)
            size = at * (1 - at) / (scale * newcombe_variance(at, m, n))
            limit, previous = wilson_limit(auc, size, deviate), limit
            if not np.any(np.abs(limit - previous) > _TOLERANCE):
                break
        reached = auc + UnseenRows.of_auc(auc, m, n).shift(2 * upper_tail(abs(deviate)))
    farthest: Floats = (np.maximum if deviate > 0 else np.minimum)(limit, reached)
    return farthest
