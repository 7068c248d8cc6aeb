"""Inverse probability of censoring weights, and their term in influence values."""

from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...kernels.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Censoring:
    """G, the Kaplan-Meier curve of censoring, for rows of the given stages and masses.

    Events leave the risk set before those who are censored at the same time.
    """

    stage: Ints
    mass: Floats

    @cached
    def weights(self) -> Floats:
        """1/G after each number of steps, from none to all."""
        return np.append(1.0, np.cumprod(1 + self._odds))

    def influence(self, steps: Ints, terms: Floats) -> Floats:
        """The derivative of Σ mass × `terms` by each row's mass, through G alone.

        Each row's term holds the factor `weights[steps]`.
        """
        size = len(self._odds)
        affected = reverse_cumsum(np.bincount(steps, self.mass * terms, size + 1)[1:].astype(float))
        if_lost = ratio(affected, self._remaining[1::2])
        if_outlived = if_lost * self._odds
        by_stage = np.empty(2 * size)
        by_stage[::2] = if_outlived - np.cumsum(if_outlived)
        by_stage[1::2] = by_stage[::2] + if_lost
        return by_stage[self.stage]

    @cached
    def _leaving(self) -> Floats:
        """The mass at each stage, and a last 0 for those beyond all."""
        return np.bincount(self.stage, self.mass, (int(self.stage.max()) | 1) + 2).astype(float)

    @cached
    def _remaining(self) -> Floats:
        return reverse_cumsum(self._leaving)

    @cached
    def _odds(self) -> Floats:
        """At each step, the mass that is censored over that which is followed further."""
        return ratio(self._leaving[1::2], self._remaining[2::2])


def reverse_cumsum(amounts: Floats) -> Floats:
    """The sum of each entry and all that follow it, as a risk set is of those who leave it."""
    return np.cumsum(amounts[::-1])[::-1]


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and 0 where a step has nobody to divide by."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
