"""Effective sample sizes and degrees of freedom, after Korn and Graubard (1998).

The data's own variance sets the size at which a score interval is made. A model's variance steps
in only where few rows carry the information, and the degrees of freedom are those of the
independent units.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.row_totals import RowTotals
from ..core.rows import Rows
from ..kernels.arrays import Array

# The weight of a model's variance against a lower observed one, in informative rows.
PRIOR_ROWS = 10


def variance_scale(ratio: Any, informative: Any, prior: Any = 1.0) -> Any:
    """The ratio r of an observed variance to a model's, shrunken towards `prior` if it is lower.

    It is max(r, (v·r + 10·prior)/(v + 10)) for v informative rows. Small samples often
    underestimate a variance, and so only a low ratio is shrunken.
    """
    shrunken = (informative * ratio + PRIOR_ROWS * prior) / (informative + PRIOR_ROWS)
    return np.maximum(ratio, shrunken)


def effective_size(size: Any, spread: Any, variance: Any) -> Any:
    """The number of independent rows whose mean would have this `variance`, after shrinkage.

    Args:
        size: The number of rows, or under weights and clusters `Rows.effective_size`.
        spread: The variance of one row, such as p(1 − p). There are 4·size·spread informative rows.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        ratio = np.where(spread < 1e-12, 1.0, np.divide(size * variance, spread))
    return size / variance_scale(ratio, 4 * size * spread)


def cluster_df(clusters: float, rows: float) -> float:
    """The degrees of freedom that clustering leaves: 1/df = 1/(clusters − 1) − 1/(rows − 1).

    Both are effective numbers. The second term makes clusters that are each worth one row the
    same as independent rows.
    """
    lost = 1 / max(clusters - 1, 1) - 1 / max(rows - 1, 1)
    return 1 / lost if lost > 1e-9 else math.inf


def satterthwaite_df(variances: Sequence[float], sizes: Sequence[float]) -> float:
    """The degrees of freedom of a sum of variances, from samples of the given sizes."""
    spread = sum(v**2 / max(size - 1, 1) for v, size in zip(variances, sizes, strict=True))
    return sum(variances) ** 2 / spread if spread > 0 else math.inf


def design_df(rows: RowTotals | None, groups: Sequence[Array | None] = (None,)) -> float:
    """The least `cluster_df` of any group of `rows`, such as a class. Infinite without clusters."""
    if not (isinstance(rows, Rows) and rows.clustered):
        return math.inf
    sizes = [(rows.effective_units(group), rows.effective_size(group)) for group in groups]
    return min((cluster_df(*pair) for pair in sizes if pair[0]), default=math.inf)
