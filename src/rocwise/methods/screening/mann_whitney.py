"""Mann-Whitney tests of many features at once, equal to those of `roc`."""

import math
from collections import defaultdict

import numpy as np

from ...kernels.arrays import Bools, Floats
from ..curves.mann_whitney import MOST_TIED_ROWS, MOST_UNTIED_PER_CLASS, twice_u_distribution
from .features import Features
from .rank_sums import FeatureRankSums


def normal_p(sums: FeatureRankSums, *, continuity: bool) -> Floats:
    """The two-sided p-value by the normal approximation, allowing for ties."""
    m, n, total = sums.m, sums.n, sums.m + sums.n
    excess = np.maximum(np.abs(sums.twice_wins - m * n) - continuity, 0) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        variance = m * n / 12 * (total + 1 - sums.ties / (total * (total - 1)))
        deviates = np.where(excess > 0, excess / np.sqrt(2 * variance), 0)
    return np.where(m * n > 0, np.fromiter(map(math.erfc, deviates.tolist()), float), np.nan)


def is_small(sums: FeatureRankSums) -> Bools:
    """A mask of the features that have few enough values for the exact test."""
    untied = (sums.ties == 0) & (np.maximum(sums.m, sums.n) <= MOST_UNTIED_PER_CLASS)
    small: Bools = (untied | (sums.m + sums.n <= MOST_TIED_ROWS)) & (sums.m * sums.n > 0)
    return small


def exact_p(features: Features, sums: FeatureRankSums, chosen: Bools) -> Floats:
    """The exact two-sided p-values of the `chosen` features. Equal ties share a distribution."""
    alike = defaultdict(list)
    for place in np.flatnonzero(chosen).tolist():
        m, n = int(sums.m[place]), int(sums.n[place])
        ties = _ties(features, place) if sums.ties[place] else (1,) * (m + n)
        alike[min(m, n), ties].append(place)
    p, excess = np.empty(len(chosen)), np.abs(sums.twice_wins - sums.m * sums.n).astype(np.int64)
    for (fewer, ties), places in alike.items():
        chances = twice_u_distribution(np.array(ties, float), fewer)
        by_excess = np.bincount(np.abs(np.arange(len(chances)) - len(chances) // 2), chances)
        p[places] = np.cumsum(by_excess[::-1])[::-1][excess[places]]
    return np.minimum(p[chosen], 1)


def _ties(features: Features, place: int) -> tuple[int, ...]:
    """The sizes of a feature's groups of equal values. A two-sided test is blind to their end."""
    values = features.block(slice(place, place + 1))[0]
    sizes = tuple(np.unique(values[values == values], return_counts=True)[1].tolist())
    return min(sizes, sizes[::-1])
