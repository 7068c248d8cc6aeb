"""The method of variance estimates recovery (Newcombe 1998; Zou and Donner 2008)."""

import math

import numpy as np

from ..kernels.arrays import Floats
from .pivots import ExplicitLimits, Pivot


def mover_distance(distances: Floats, correlation: Floats | None = None) -> Floats:
    """How far a sum's limit lies from the sum: √(dᵀRd), along the last axis.

    Args:
        distances: How far each term's own limit lies from it, with the term's sign in the sum.
        correlation: R, the terms' correlation matrix; None where they are independent.
    """
    finite = np.where(np.isinf(distances), 0, distances)
    mixed = finite if correlation is None else np.einsum("...ij,...j->...i", correlation, finite)
    root = np.sqrt(np.maximum((finite * mixed).sum(axis=-1), 0))
    return np.where(np.isinf(distances).any(axis=-1), np.inf, root)


def mover(first: Pivot, second: Pivot, correlation: float = 0.0) -> Pivot:
    """First minus second, from each one's own limits."""
    gap, matrix = first.value - second.value, np.array([[1, correlation], [correlation, 1]])

    def at(deviate: float) -> float:
        own = abs(first.limit(deviate) - first.value), -abs(second.limit(-deviate) - second.value)
        return gap + math.copysign(float(mover_distance(np.array(own), matrix)), deviate)

    se = float(mover_distance(np.array([first.se, -second.se]), matrix))
    return ExplicitLimits(gap, se, at, method="mover", df=min(first.df, second.df))
