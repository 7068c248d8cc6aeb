"""The highest AUC among all features, under each permutation of the labels."""

from collections.abc import Iterator

import numpy as np

from ...core import progress
from ...core.options import Options
from ...kernels.arrays import Array, Bools, Floats
from ...kernels.ordering import cumulative_totals
from .features import Features
from .rank_sums import levels_of, masses_at

_BLOCK = 2**21


def permuted_maxima(
    features: Features, positive: Bools, direction: str, options: Options
) -> Floats:
    """The best AUC under each permutation, sorted. One matrix product gives all the rank sums."""
    # Sorted rows, so that the order in which they were given does not change the permutations.
    order = np.lexsort([*features.block(slice(8)), positive])
    maxima = np.full(options.resamples, -0.5)
    for chosen in features.blocks(_BLOCK):
        progress.report_progress("Permuting", chosen.start, len(features.names))
        block = features.block(chosen)[:, order]
        ranks, present = _centred_ranks(block), (block == block).astype(float)
        sizes, complete = present.sum(axis=1), present.all()
        for batch, labels in _permutations(positive[order], len(block), options):
            m = float(positive.sum()) if complete else labels @ present.T
            with np.errstate(invalid="ignore"):
                excess = (labels @ ranks.T) / (2 * m * (sizes - m))
            if direction != "higher":
                excess = np.abs(excess) if direction == "either" else -excess
            maxima[batch] = np.fmax(maxima[batch], np.fmax.reduce(excess, axis=1))
    return np.sort(0.5 + maxima)


def _centred_ranks(block: Array) -> Floats:
    """The values below each one less those above it: whole numbers, so their sums are exact."""
    levels, present = levels_of(block), block == block
    above = cumulative_totals(masses_at(levels, present))
    by_level = above[:, -1:] - above[:, 1:] - above[:, :-1]
    return np.where(present, np.take_along_axis(by_level, levels, axis=1), 0)


def _permutations(positive: Bools, width: int, options: Options) -> Iterator[tuple[slice, Floats]]:
    """The same shuffles on every call, in batches of a bounded size."""
    random, total = np.random.default_rng(options.seed), options.resamples
    step = max(1, _BLOCK // max(len(positive), width))
    for start in range(0, total, step):
        labels = np.tile(positive.astype(float), (min(step, total - start), 1))
        yield slice(start, start + step), random.permuted(labels, axis=1, out=labels)
