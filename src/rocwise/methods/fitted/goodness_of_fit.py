"""Pearson's test of whether a curve has the binormal shape."""

import math
from typing import NamedTuple

import numpy as np

from ...core.binormal import CURVE_GRID, Binormal
from ...core.distributions import chi_square_p
from ...kernels.arrays import Floats, Ints
from .maximum_likelihood import MOST_RATINGS, by_likelihood, category_probabilities

_GROUPS = 10
_LEAST_EXPECTED = 2.0
# With fewer rows in a class, the test rejects a true model too often.
LEAST_ROWS = 15


class GoodnessOfFit(NamedTuple):
    """A chi-square test. A small `p` speaks against the binormal shape. NaN where undefined."""

    statistic: float = math.nan
    df: float = math.nan
    p: float = math.nan


def goodness_of_fit(masses: Floats, curve: Binormal) -> GoodnessOfFit:
    """The test on ratings, or on tenths of a continuous score, from counts per level.

    A category that expects under two rows of a class joins its neighbour. The model is fitted
    again to the joined categories, which leaves their number less 3 degrees of freedom.
    """
    if masses.sum(axis=1).min() < LEAST_ROWS:
        return GoodnessOfFit()
    counts = masses if masses.shape[1] <= MOST_RATINGS else _tenths(masses, curve)
    while counts.shape[1] > 3 and not (fit := by_likelihood(counts)).failure:
        expected = _expected(counts, fit.curve, fit.edges)
        if expected.min() >= _LEAST_EXPECTED:
            statistic, df = float(np.sum((counts - expected) ** 2 / expected)), counts.shape[1] - 3
            return GoodnessOfFit(statistic, df, chi_square_p(statistic, df))
        while expected.shape[1] > 3 and expected.min() < _LEAST_EXPECTED:
            starts = _joining_the_least(expected.min(axis=0))
            counts, expected = (np.add.reduceat(x, starts, axis=1) for x in (counts, expected))
    return GoodnessOfFit()


def _joining_the_least(sizes: Floats) -> Ints:
    """Where the categories start, once the smallest has joined its smaller neighbour."""
    least = int(sizes.argmin())
    before, after = np.r_[np.inf, sizes, np.inf][[least, least + 2]]
    return np.delete(np.arange(len(sizes)), least + int(after < before))


def _tenths(masses: Floats, curve: Binormal) -> Floats:
    """Groups that each span a tenth of the way along the fitted curve.

    They are cut by the ranks of all rows: cuts that followed each class's own rows would put
    those rows at the edges, and inflate the statistic.
    """
    rates = np.array([curve.height(CURVE_GRID), CURVE_GRID])
    totals = masses.sum(axis=0)
    ranks = np.cumsum(totals) - totals / 2
    along = np.interp(ranks, masses.sum(axis=1) @ rates, rates.mean(axis=0))
    starts = np.unique(np.floor(_GROUPS * along), return_index=True)[1]
    return np.add.reduceat(masses, starts, axis=1)


def _expected(counts: Floats, curve: Binormal, edges: Floats) -> Floats:
    shares = category_probabilities(np.array([curve.a + curve.b * edges, edges]))
    expected: Floats = counts.sum(axis=1, keepdims=True) * shares
    return expected
