"""The default interval of an AUC, and of any other share of rightly ranked pairs."""

import math
from typing import Any, TypeVar

import numpy as np

from ..core.estimate import UNIT
from ..kernels.arrays import Floats
from .effective_size import variance_scale
from .pivots import InvertedTest, Pivot

Number = TypeVar("Number", float, Floats)

# With fewer informative rows than this, the observed variance is often far too small.
_FEW_INFORMATIVE = 8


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
    """Every t with (A − t)² ≤ z²·k·V(t). m and n are the classes' effective rows."""
    m, n = (float(size) if size > 0 else math.nan for size in (m, n))
    scale = float(auc_scale(auc, variance, m, n, tied))

    def statistic(null: float) -> float:
        spread = math.sqrt(scale * newcombe_variance(null, m, n))
        if spread == 0:
            return math.copysign(math.inf, auc - null) if auc != null else 0.0
        return (auc - null) / spread

    return InvertedTest(
        auc,
        math.sqrt(variance),
        statistic,
        method="newcombe-delong",
        bounds=UNIT,
        small_sample=4 * min(m, n) * auc * (1 - auc) < _FEW_INFORMATIVE,
    )
