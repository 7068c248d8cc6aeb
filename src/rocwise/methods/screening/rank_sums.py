"""Each feature's rank sums and partial areas, counted for a block of features at a time."""

from typing import NamedTuple

import numpy as np

from ...core import progress
from ...core.tally import rates
from ...kernels.arrays import Array, Bools, Floats, Ints
from ...kernels.feature_rank_sums import feature_sums
from ...kernels.ordering import cumulative_totals
from ...kernels.threads import in_parallel
from ..curves.geometry import area_between
from .features import Features

# A block of this many values fits a processor's cache.
_BLOCK = 2**16
# From this many values, the compiled loops repay loading them.
LARGE_MATRIX = 1_000_000


class FeatureRankSums(NamedTuple):
    """One array for each row of `kernels.feature_rank_sums.feature_sums`."""

    m: Floats
    n: Floats
    twice_wins: Floats
    squares_positive: Floats
    squares_negative: Floats
    ties: Floats
    tied_pairs: Floats
    partial_higher: Floats
    partial_lower: Floats

    def auc(self) -> Floats:
        """The AUC for higher scores; NaN where a class has no value."""
        with np.errstate(invalid="ignore"):
            return self.twice_wins / (2 * self.m * self.n)

    def tied_share(self) -> Floats:
        """The share of all pairs that tie at one score, where that is over a half; otherwise 0."""
        pairs = np.maximum(self.m * self.n, 1)
        return np.where(2 * self.tied_pairs > pairs, self.tied_pairs / pairs, 0)

    def variance(self) -> Floats:
        """DeLong's variance; NaN where a class has fewer than two values."""
        m, n = np.where(np.minimum(self.m, self.n) > 1, (self.m, self.n), np.nan)
        of_positives = (self.squares_positive - self.twice_wins**2 / m) / (m - 1) / m / n**2
        of_negatives = (self.squares_negative - self.twice_wins**2 / n) / (n - 1) / n / m**2
        variance: Floats = np.maximum(of_positives + of_negatives, 0) / 4
        return variance


def rank_sums(features: Features, positive: Bools, start: float, end: float) -> FeatureRankSums:
    """The sums of every feature, with partial areas from false-positive rate `start` to `end`."""
    large = len(positive) * len(features.names) >= LARGE_MATRIX

    def of_block(chosen: slice) -> Floats:
        progress.report_progress("Screening", chosen.start, len(features.names))
        block = features.block(chosen)
        if not large:
            return _by_levels(block, positive, start, end)
        cases, controls = (np.ascontiguousarray(block[:, x]) for x in (positive, ~positive))
        return feature_sums(cases, controls, start, end)

    blocks = features.blocks(_BLOCK)
    return FeatureRankSums(
        *np.hstack(in_parallel(of_block, blocks) if large else [*map(of_block, blocks)])
    )


def levels_of(block: Array) -> Ints:
    """For each value of each feature, the number of distinct values above it. NaN comes last."""
    order = np.argsort(-block, axis=1)
    falling = np.take_along_axis(block, order, axis=1)
    steps = np.zeros(block.shape, np.int64)
    steps[:, 1:] = falling[:, 1:] != falling[:, :-1]
    levels = np.empty_like(steps)
    np.put_along_axis(levels, order, np.cumsum(steps, axis=1), axis=1)
    return levels


def masses_at(levels: Ints, counted: Bools) -> Floats:
    """The number of `counted` values that each feature has at each level."""
    cell = levels + levels.shape[1] * np.arange(len(levels))[:, None]
    return np.bincount(cell[counted], minlength=levels.size).reshape(levels.shape).astype(float)


def _by_levels(block: Array, positive: Bools, start: float, end: float) -> Floats:
    levels, present = levels_of(block), block == block
    cases, controls = (masses_at(levels, present & side) for side in (positive, ~positive))
    tp, fp, tied = cumulative_totals(cases), cumulative_totals(controls), cases + controls
    beats, beaten = 2 * fp[:, -1:] - fp[:, 1:] - fp[:, :-1], tp[:, 1:] + tp[:, :-1]
    totals = [
        cases,
        controls,
        cases * beats,
        cases * beats**2,
        controls * beaten**2,
        tied**3 - tied,
    ]
    fpr, tpr = rates(fp), rates(tp)
    curves = (fpr, tpr), (1 - fpr[:, ::-1], 1 - tpr[:, ::-1])
    areas = (area_between(*curve, start, end) for curve in curves)
    return np.array([*(x.sum(axis=1) for x in totals), (cases * controls).max(axis=1), *areas])
