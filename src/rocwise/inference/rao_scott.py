"""Rao and Scott's second-order correction of a chi-square test, for weights and clusters."""

import numpy as np

from ..kernels.arrays import Floats


def rao_scott(statistic: float, assumed: Floats, actual: Floats) -> tuple[float, float]:
    """The statistic and degrees of freedom that match a chi-square's mean and variance.

    Args:
        assumed: The covariance of the tested quantities, were the rows independent and unweighted.
        actual: Their covariance under the design.
    """
    effects = np.linalg.solve(assumed, actual)
    total, squares = float(np.trace(effects)), float(np.trace(effects @ effects))
    return (statistic * total / squares, total**2 / squares) if total > 1e-12 else (np.nan, np.nan)
