"""The tests of a table of any size: against always naming the commonest class, and of symmetry."""

import math
from dataclasses import replace

import numpy as np

from ...core.cells import Cells
from ...core.distributions import chi_square_p
from ...core.metrics import ALL, FN, FP, METRICS, TN, TP
from ...core.options import Options
from ...inference.table_intervals import table_pivot
from ...kernels.arrays import Floats


def no_information_p(cells: Cells, rate: float, options: Options) -> float:
    """The one-sided test that the share of tp and tn exceeds `rate`: exact for plain counts."""
    if not cells.plain:
        by_wilson = replace(options, interval="wilson")
        return table_pivot(METRICS["accuracy"], cells, by_wilson).p(rate, "greater")
    return _binomial_tail(float((TP + TN) @ cells.mass), float(ALL @ cells.mass), rate)


def mcnemar_p(cells: Cells) -> float:
    """McNemar's test of fp against fn, with the continuity correction for plain counts."""
    gap = abs((FP - FN) @ cells.mass)
    corrected = max(gap - 1, 0) if cells.plain else gap
    return symmetry_p(np.array([corrected]), np.array([cells.squares(FP - FN)]))


def mcnemar_exact_p(cells: Cells) -> float:
    """The two-sided binomial test of fp against fn. NaN unless the cells are plain counts."""
    _, fn, fp, _ = cells.mass
    if not cells.plain or fn + fp == 0:
        return math.nan
    return min(2 * _binomial_tail(max(fn, fp), fn + fp, 0.5), 1.0)


def symmetry_p(gaps: Floats, variances: Floats) -> float:
    """Bowker's test, from the gaps between mirrored cells. Empty pairs say nothing and drop out."""
    seen = variances > 0
    if not seen.any():
        return math.nan
    return chi_square_p(float(np.sum(gaps[seen] ** 2 / variances[seen])), int(seen.sum()))


def _binomial_tail(count: float, size: float, rate: float) -> float:
    """P(X >= count) for X ~ Binomial(size, rate)."""
    from scipy.special import betainc

    if size == 0:
        return math.nan
    return float(betainc(count, size - count + 1, rate)) if count else 1.0
