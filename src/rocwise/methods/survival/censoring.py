"""Inverse probability of censoring weights, and their term in influence values."""

from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...kernels.arrays import Floats, Ints
from .strata import Strata


@dataclass(frozen=True, eq=False)
class Censoring:
    """G, the Kaplan-Meier curve of censoring in each of the strata, for rows of the given masses.

    Events leave the risk set before those who are censored at the same time.
    """

    strata: Strata
    mass: Floats

    @cached
    def weights(self) -> Floats:
        """1/G at each place: just before its step."""
        # A group's last place has odds of 0, so the next group starts from 1.
        return self._accumulated(np.multiply, np.append(1.0, 1 + self._odds[:-1]))

    def reaching(self, end: int) -> "Censoring":
        """The same in strata that are each followed until step `end`, unless all have an event."""
        strata = self.strata.reaching(end, self.mass > 0)
        return self if strata is self.strata else Censoring(strata, self.mass)

    def derivative(self, places: Ints, terms: Floats) -> Floats:
        """The derivative of Σ mass × `terms` by each row's mass. Terms hold these weights."""
        totals = np.bincount(places, self.mass * terms, self.strata.size)
        return terms + self.influence(totals.astype(float, copy=False))

    def influence(self, totals: Floats) -> Floats:
        """The derivative of Σ `totals` by each row's mass, through G alone.

        Each place's total holds its weight as a factor.
        """
        affected = self._accumulated(np.add, totals, backwards=True) - totals
        if_lost = ratio(affected, self._at_risk)
        if_outlived = if_lost * self._odds
        by_slot = np.empty(2 * len(totals))
        by_slot[::2] = if_outlived - self._accumulated(np.add, if_outlived)
        by_slot[1::2] = by_slot[::2] + if_lost
        return by_slot[self.strata.slot]

    @cached
    def remaining(self) -> Floats:
        """At each slot, the mass of its group that leaves there or later."""
        return self._accumulated(np.add, self._leaving, backwards=True)

    @cached
    def _leaving(self) -> Floats:
        return np.bincount(self.strata.slot, self.mass, 2 * self.strata.size).astype(float)

    @property
    def _at_risk(self) -> Floats:
        """At each place, the mass that can be censored there."""
        return self.remaining[1::2]

    @cached
    def _odds(self) -> Floats:
        """At each place, the mass that is censored over that which is followed further."""
        return ratio(self._leaving[1::2], np.append(self.remaining[2::2], 0.0))

    def _accumulated(self, operation: np.ufunc, values: Floats, backwards: bool = False) -> Floats:
        """Running sums or products within each group, of values by place or by slot."""
        found, width = np.empty(len(values)), len(values) // self.strata.size
        order = slice(None, None, -1 if backwards else 1)
        for start, stop in self.strata.spans:
            span = slice(width * start, width * stop)
            operation.accumulate(values[span][order], out=found[span][order])
        return found


def reverse_cumsum(amounts: Floats) -> Floats:
    """The sum of each entry and all that follow it, as a risk set is of those who leave it."""
    return np.cumsum(amounts[::-1])[::-1]


def ratio(top: Floats, bottom: Floats) -> Floats:
    """`top / bottom`, and 0 where a step has nobody to divide by."""
    return np.divide(top, bottom, out=np.zeros(len(top)), where=bottom > 0)
