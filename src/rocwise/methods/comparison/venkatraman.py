"""Venkatraman's permutation tests of whether two ROC curves are the same everywhere."""

from collections.abc import Callable

import numpy as np

from ...core import progress
from ...core.errors import InputError
from ...core.messages import Given
from ...core.options import Options
from ...core.sample import Sample
from ...kernels.arrays import Array, Bools, Floats, Ints

VENKATRAMAN = Given("method", "venkatraman")
_MOST_ROWS = 1_000_000


def check_permutable(first: Sample, second: Sample, paired: bool) -> None:
    """Raise unless rows, or paired clusters, can be exchanged between the curves."""
    if any(sample.rows.weights is not None for sample in (first, second)):
        cause = "rows with sampling weights cannot be permuted"
    elif not paired and not (first.rows.simple and second.rows.simple):
        cause = "clusters cannot be moved between separate samples"
    elif paired and not np.array_equal(first.positive, second.positive):
        cause = "the curves have different truths"
    elif max(first.rows.count(), second.rows.count()) > _MOST_ROWS:
        cause = f"it takes at most {_MOST_ROWS:,} rows"
    else:
        return
    raise InputError(VENKATRAMAN, f" cannot apply: {cause}. Leave it out to compare AUCs.")


def venkatraman(
    first: Sample, second: Sample, paired: bool, options: Options
) -> tuple[float, float]:
    """The distance between the curves, and the share of permutations that reach it."""
    if not (first.has_spread and second.has_spread):
        return np.nan, np.nan
    random = np.random.default_rng(options.seed)
    observed, permuted = (_paired if paired else _unpaired)(first, second, random)
    reached = 0
    for done in range(options.resamples):
        progress.report_progress("Permuting", done, options.resamples)
        reached += permuted() >= observed * (1 - 1e-12)
    return observed, (1 + reached) / (1 + options.resamples)


def _paired(
    first: Sample, second: Sample, random: "np.random.Generator"
) -> tuple[float, Callable[[], float]]:
    """Venkatraman and Begg (1996): each subject's two ranks change places at random."""
    rows = _repeated(first, second.key)
    positive, cluster = first.positive[rows], first.rows.cluster
    unit = np.arange(len(rows)) if cluster is None else cluster[rows]
    # Ties are broken at random, alike in both scores, since ranks must be exchangeable.
    tie_breaker = random.random(len(rows))
    a, b = (_ranks(sample.key[rows], tie_breaker) for sample in (first, second))

    def distance(x: Array, y: Array) -> float:
        missed = [np.cumsum(positive[np.argsort(ranks)]) for ranks in (x, y)]
        return float(2 * np.abs(missed[0] - missed[1]).sum())

    def permuted() -> float:
        swap = (random.random(unit.max() + 1) < 0.5)[unit]
        x, y = np.where(swap, [b, a], [a, b]) + random.random((2, len(rows)))
        return distance(x, y)

    return distance(a, b), permuted


def _unpaired(
    first: Sample, second: Sample, random: "np.random.Generator"
) -> tuple[float, Callable[[], float]]:
    """Venkatraman (2000): within each class, rows change samples at random."""
    n_positive = first.n_positive + second.n_positive
    prevalence = n_positive / (n_positive + first.n_negative + second.n_negative)

    def steps(positive: Bools) -> Floats:
        """Each row's step in the quantile, at the prevalence of both samples together."""
        m = np.count_nonzero(positive)
        return np.where(positive, prevalence / m, (1 - prevalence) / (len(positive) - m))

    def distance(*sequences: Bools) -> float:
        widths = [np.r_[0, steps(positive)] for positive in sequences]
        quantiles = [np.cumsum(width) for width in widths]
        grid = np.union1d(*quantiles)
        errors = [
            np.interp(grid, x, np.cumsum(width * np.r_[0, 2 * positive - 1]))
            for x, width, positive in zip(quantiles, widths, sequences, strict=True)
        ]
        return float(np.trapezoid(np.abs(errors[0] - errors[1]), grid))

    sequences = []
    for sample in (first, second):
        rows = _repeated(sample)
        sequences.append(
            sample.positive[rows][np.lexsort((random.random(len(rows)), sample.key[rows]))]
        )
    middles = np.concatenate([np.cumsum(steps(s)) - steps(s) / 2 for s in sequences])
    positive = np.concatenate(sequences)
    in_first = np.arange(len(positive)) < len(sequences[0])

    def permuted() -> float:
        side = in_first.copy()
        for member in (positive, ~positive):
            side[member] = random.permutation(in_first[member])
        order = np.argsort(middles + 1e-11 * random.random(len(middles)))
        return distance(positive[order][side[order]], positive[order][~side[order]])

    return distance(*sequences), permuted


def _repeated(sample: Sample, *more: Array) -> Ints:
    """Row numbers, repeated by their counts, in an order that the given order does not affect."""
    rows = sample.rows
    keys = [rows.cluster, *more, sample.key, sample.positive]
    order = np.lexsort([key for key in keys if key is not None])
    return order if rows.counts is None else np.repeat(order, rows.counts[order].astype(int))


def _ranks(key: Array, tie_breaker: Floats) -> Ints:
    return np.argsort(np.lexsort((tie_breaker, key)))
