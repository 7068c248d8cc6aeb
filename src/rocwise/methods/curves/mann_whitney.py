"""The Mann-Whitney test, from a tally of whole numbers."""

import math

import numpy as np

from ...core.distributions import p_value
from ...core.tally import Tally
from ...kernels.arrays import Floats

MOST_UNTIED_PER_CLASS = 49
MOST_TIED_ROWS = 30


def is_exact(tally: Tally) -> bool:
    """Whether the sample is small enough for the exact distribution to be the default."""
    m, n = tally.tp[-1], tally.fp[-1]
    untied = tally.n_levels == m + n
    return bool(m + n <= MOST_TIED_ROWS or (untied and max(m, n) <= MOST_UNTIED_PER_CLASS))


def mann_whitney(tally: Tally, alternative: str, *, exact: bool, continuity: bool = True) -> float:
    """The p-value for equal distributions, given the ties. "greater" means an AUC over 0.5."""
    m, n = float(tally.tp[-1]), float(tally.fp[-1])
    excess = (tally.auc - 0.5) * m * n
    if exact:
        chances = twice_u_distribution(tally.positives + tally.negatives, int(min(m, n)))
        # With ties the distribution is skewed, and the larger class has its mirror image.
        excesses = (np.arange(len(chances)) - m * n) * (1 if m <= n else -1)
        side = {"two-sided": np.abs, "greater": np.positive, "less": np.negative}[alternative]
        return min(float(chances[side(excesses) >= side(round(2 * excess))].sum()), 1.0)
    total = m + n
    variance = m * n / 12 * (total + 1 - tally.tie_sum / (total * (total - 1)))
    if tally.n_levels == 1:
        return 1.0
    if continuity:
        toward = {"greater": 0.5, "less": -0.5}
        excess -= toward.get(alternative, math.copysign(min(abs(excess), 0.5), excess))
    return p_value(excess / math.sqrt(variance), alternative)


def twice_u_distribution(ties: Floats, chosen: int) -> Floats:
    """The chance of each value of 2U when `chosen` rows at random are the positives."""
    sizes = ties[::-1].astype(int)
    twice_ranks = np.repeat(2 * np.cumsum(sizes) - sizes + 1, sizes)
    least = chosen * (chosen + 1)
    width = least + 2 * chosen * (len(twice_ranks) - chosen) + 1
    ways = np.zeros((chosen + 1, width))  # by the number chosen so far, and their sum of ranks
    ways[0, 0] = 1
    for rank in twice_ranks:
        ways[1:, rank:] += ways[:-1, : width - rank].copy()
    chances: Floats = ways[chosen, least:] / ways[chosen].sum()
    return chances
