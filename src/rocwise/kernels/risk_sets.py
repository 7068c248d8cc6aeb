"""For each row, the mass of a risk set that outranks it, in O(n log n) for all rows together."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .jit import LARGE, compiled


class RiskSetRanks(NamedTuple):
    """Of the set that each row is held against: the mass that outranks it, ties, and all of it."""

    above: Floats
    tied: Floats
    total: Floats

    @property
    def losses(self) -> Floats:
        """The mass that outranks the row, with ties as one half."""
        return self.above + self.tied / 2

    @property
    def wins(self) -> Floats:
        """The mass that the row outranks, with ties as one half."""
        return self.total - self.losses


def risk_set_ranks(
    level: Ints, mass: Floats, stage: Ints, least: Ints, large: bool = False
) -> RiskSetRanks:
    """Hold each row i against the rows whose `stage` is at least `least[i]`.

    Level 0 is the highest score. Stages are whole numbers that span a few times the rows at most.
    No sum passes through a row outside its set, so masses may differ by any factor.
    """
    top = max(stage.max(), least.max())
    depth, reach = top - stage, top - least
    size = int(max(depth.max(), reach.max())) + 1
    if large or len(level) >= LARGE:
        return RiskSetRanks(*_by_tree(level, mass, depth, reach, size))
    items = np.flatnonzero(mass)
    items = items[np.argsort(depth[items])]
    length = depth[items].searchsorted(reach, "right")
    above, within = _by_blocks(level[items], mass[items], length, level)
    return RiskSetRanks(above, within - above, np.append(0.0, np.cumsum(mass[items]))[length])


def _by_blocks(level: Ints, mass: Floats, length: Ints, asked: Ints) -> Floats:
    """Split each prefix into blocks by the bits of its `length`, and search each sorted block."""
    found, levels = np.zeros((2, len(asked))), int(asked.max()) + 1
    for bit in range(len(level).bit_length()):
        blocks = len(level) >> bit
        code = (np.arange(blocks << bit) >> bit) * levels + level[: blocks << bit]
        order = code.argsort()
        sums = np.zeros((blocks, (1 << bit) + 1))
        mass[order].reshape(blocks, -1).cumsum(axis=1, out=sums[:, 1:])
        rows = (length & (1 << bit)).nonzero()[0]
        block = (length[rows] >> bit) - 1
        wanted = block * levels + asked[rows] + np.arange(2)[:, None]
        found[:, rows] += sums.ravel()[code[order].searchsorted(wanted) + block]
    return found


@compiled
def _by_tree(
    level: Ints, mass: Floats, depth: Ints, reach: Ints, size: int
) -> tuple[Floats, Floats, Floats]:
    """Enter the rows by depth into a Fenwick tree over levels, asking it along the way."""
    n, levels = len(level), level.max() + 1
    # One counting sort orders both the entries (even slots) and the questions (odd slots).
    start = np.zeros(2 * size + 1, np.int64)
    for row in range(n):
        start[2 * depth[row] + 1] += mass[row] != 0
        start[2 * reach[row] + 2] += 1
    start = np.cumsum(start)
    queue = np.empty(start[-1], np.int64)
    for row in range(n):
        if mass[row] != 0:
            queue[start[2 * depth[row]]] = ~row
            start[2 * depth[row]] += 1
        queue[start[2 * reach[row] + 1]] = row
        start[2 * reach[row] + 1] += 1
    tree, at_level, entered = np.zeros(levels + 1), np.zeros(levels), 0.0
    above, tied, total = np.zeros(n), np.zeros(n), np.zeros(n)
    for row in queue:
        if row < 0:
            node, amount = level[~row] + 1, mass[~row]
            at_level[node - 1] += amount
            entered += amount
            while node <= levels:
                tree[node] += amount
                node += node & -node
        elif entered:
            node, amount = level[row], 0.0
            tied[row], total[row] = at_level[node], entered
            while node:
                amount += tree[node]
                node &= node - 1
            above[row] = amount
    return above, tied, total
