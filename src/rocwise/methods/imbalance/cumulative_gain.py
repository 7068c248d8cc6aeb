"""The share of positives in the top of the ranking, and its derivatives by each level's masses."""

import numpy as np

from ...kernels.arrays import Floats
from ...kernels.ordering import cumulative_totals


def gains_at(depths: Floats, positives: Floats, negatives: Floats) -> Floats:
    """The gain at each depth, interpolated linearly within tied rows."""
    tp, called = cumulative_totals(positives), cumulative_totals(positives + negatives)
    return np.interp(depths * called[-1], called, tp) / tp[-1]  # type: ignore[no-any-return]


def gain_of_each(depth: float, positives: Floats, negatives: Floats) -> Floats:
    """The gain at one depth in each resample."""
    return np.array(
        [gains_at(np.array(depth), *each) for each in zip(positives, negatives, strict=True)]
    )


def gain_gradient(
    depth: float, size: float, positives: Floats, negatives: Floats
) -> tuple[Floats, Floats]:
    """The derivatives of the gain by the positives and the negatives at each level.

    A row that enters the top pushes out one at the margin. The rate of positives there is taken
    over the depth ± 2 binomial standard errors, for `size` rows.
    """
    reach = 2 * np.sqrt(depth * (1 - depth) / size)
    around = np.clip([depth - reach, depth, depth + reach], 0, 1)
    before, found, after = gains_at(around, positives, negatives)
    called, total = cumulative_totals(positives + negatives), positives.sum()
    rate = (after - before) / max(around[2] - around[0], 1e-300) * total / called[-1]
    inside = np.clip((depth * called[-1] - called[:-1]) / (positives + negatives), 0, 1)
    pushed = rate * (depth - inside)
    return (inside - found + pushed) / total, pushed / total
