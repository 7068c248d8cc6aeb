"""The covariance matrix of the readings' AUCs over samples of cases."""

import math
from collections.abc import Callable, Sequence
from itertools import combinations_with_replacement

import numpy as np

from ...core.influence import covariance
from ...core.sample import Sample
from ...kernels.arrays import Floats, Ints


def delong(samples: Sequence[Sample]) -> Floats:
    """DeLong's (1988) covariance matrix."""
    return covariance([sample.auc_influence() for sample in samples])


def jackknife(samples: Sequence[Sample]) -> Floats:
    """The covariance matrix from leaving out one case at a time, in closed form.

    Leaving out one of a class's m cases moves an AUC by −m/(m − 1) times that case's influence.
    """
    first = samples[0]
    sizes = np.where(first.positive, first.n_positive, first.n_negative)
    moves = _influences(samples) * sizes / (sizes - 1)
    return (1 - 1 / len(sizes)) * first.rows.products(moves)


def unbiased(samples: Sequence[Sample]) -> Floats:
    """The unbiased covariance matrix of U-statistics (Gallas 2006)."""
    first, count = samples[0], len(samples)
    m, n, positive = first.n_positive, first.n_negative, first.positive
    agreement = np.empty((count, count))  # over the pairs of one positive and one negative
    for i, j in combinations_with_replacement(range(count), 2):
        a, b = samples[i].level, samples[j].level
        within = _kendall(a[positive], b[positive]) + _kendall(a[~positive], b[~positive])
        agreement[i, j] = agreement[j, i] = _kendall(a, b) - within
    excess = np.array([sample.auc for sample in samples]) - 0.5
    of_pairs: Floats = agreement / (4 * m * n) - np.outer(excess, excess)
    return (m * n * first.rows.products(_influences(samples)) - of_pairs) / ((m - 1) * (n - 1))


COVARIANCES: dict[str, Callable[[Sequence[Sample]], Floats]] = {
    "jackknife": jackknife,
    "delong": delong,
    "unbiased": unbiased,
}


def _influences(samples: Sequence[Sample]) -> Floats:
    return np.array([sample.auc_influence().values for sample in samples])


def _kendall(a: Ints, b: Ints) -> float:
    """The pairs that two rankings order alike, less those that they order oppositely."""
    from scipy.stats import kendalltau

    untied = [(len(x) ** 2 - int(np.sum(np.bincount(x) ** 2))) / 2 for x in (a, b)]
    if not all(untied):
        return 0.0
    return float(kendalltau(a, b).statistic) * math.sqrt(math.prod(untied))
