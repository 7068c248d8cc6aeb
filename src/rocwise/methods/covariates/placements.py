"""Placement values among comparable negatives, whose distribution function is the curve."""

from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...kernels.arrays import Floats, Ints
from ...kernels.ordering import cumulative_totals
from ..curves.geometry import ROUNDING

Span = tuple[float, float]
WHOLE = (0.0, 1.0)


@dataclass(frozen=True, eq=False)
class Placements:
    """For each positive, the share of comparable negatives above it, and with those that it ties.

    A tied positive is spread evenly from `low` to `high`, as on the empirical curve's slopes.
    """

    low: Floats
    high: Floats
    shares: Floats

    def contributions(self, span: Span) -> tuple[Floats, Floats, Floats]:
        """The area that each positive adds over a span, and its derivatives by `low` and `high`."""
        (start, end), length = span, self.high - self.low
        first, last = np.clip(self.low, start, end), np.clip(self.high, start, end)
        tied, middle = length > 0, (first + last) / 2
        length = np.where(tied, length, 1)
        before = np.where(tied, np.clip((start - self.low) / length, 0, 1), self.low < start)
        inside = np.where(tied, (last - first) / length, first == self.low)
        along = np.where(tied, (middle - self.low) / length, 0.5)
        area = before * (end - start) + inside * (end - middle)
        return area, -inside * (1 - along), -inside * along

    def area(self, span: Span) -> float:
        """The area under the curve between two false-positive rates."""
        return float(np.clip(self.shares @ self.contributions(span)[0], 0, span[1] - span[0]))

    def points(self) -> tuple[Floats, Floats]:
        """The false-positive rates and sensitivities of the curve's corners."""
        knots, places = np.unique(np.r_[self.low, self.high, WHOLE], return_inverse=True)
        starts, ends = places[:-2].reshape(2, -1)
        tied = self.high - self.low > ROUNDING
        slopes = tied * self.shares / np.where(tied, self.high - self.low, 1)
        turns = np.bincount(starts, slopes, len(knots)) - np.bincount(ends, slopes, len(knots))
        climbs = np.r_[0, np.maximum(np.cumsum(turns)[:-1], 0) * np.diff(knots)]
        jumps = np.bincount(starts, ~tied * self.shares, len(knots))
        heights = np.cumsum(np.column_stack([climbs, jumps]))
        return knots.repeat(2), heights / heights[-1]


@dataclass(frozen=True, eq=False)
class StratumRanks:
    """Rows in cells, which run through the strata and within each from the most positive down.

    Attributes:
        cells: The positives' cells and the negatives'.
        shares: Each row's share of its class, likewise.
        strata: Each cell's stratum, numbered from 0.
    """

    cells: tuple[Ints, Ints]
    shares: tuple[Floats, Floats]
    strata: Ints

    @cached
    def placements(self) -> Placements:
        """A positive whose stratum has no negative, as in some resamples, takes no part."""
        cell, placed = self.cells[0], self.totals > 0
        above = self._negatives
        base = above[self._edges[self.strata[cell]]]
        low, high = ((above[cell + k] - base) / np.where(placed, self.totals, 1) for k in (0, 1))
        shares = self.shares[0] * placed
        return Placements(low, high, shares / shares.sum())

    @cached
    def tied_share(self) -> float:
        """The share of pairs in each stratum's largest tie, if that is over a half in all; or 0."""
        found = self.placements
        tied = np.bincount(self.cells[0], found.shares * (found.high - found.low), len(self.strata))
        share = float(np.maximum.reduceat(tied, self._edges[:-1]).sum())
        return share if share > 0.5 else 0.0

    def mid_ranks(self, side: int) -> Floats:
        """The mid-ranks of one class's rows within their strata, as shares of those rows."""
        cell, strata = self.cells[side], self.strata[self.cells[side]]
        above = cumulative_totals(
            np.bincount(cell, self.shares[side], len(self.strata)).astype(float)
        )
        first, last = above[self._edges[strata]], above[self._edges[strata + 1]]
        ranks = ((above[cell] + above[cell + 1]) / 2 - first) / (last - first)
        return np.round(ranks, 9)  # so that equal ranks of different strata tie

    def by_negatives(self, span: Span) -> Floats:
        """The area's derivative by each negative's share."""
        found, cell, size = self.placements, self.cells[0], len(self.strata)
        _, by_low, by_high = (found.shares * x / self.totals for x in found.contributions(span))
        passed = cumulative_totals(np.bincount(cell, by_low + by_high, size).astype(float))
        beneath = passed[self._edges[self.strata + 1]] - passed[1:]
        diluted = np.bincount(self.strata[cell], by_low * found.low + by_high * found.high, size)
        by_cell: Floats = beneath + np.bincount(cell, by_high, size) - diluted[self.strata]
        return by_cell[self.cells[1]]

    @cached
    def _edges(self) -> Ints:
        return self.strata.searchsorted(np.arange(self.strata[-1] + 2))

    @cached
    def _negatives(self) -> Floats:
        return cumulative_totals(
            np.bincount(self.cells[1], self.shares[1], len(self.strata)).astype(float)
        )

    @cached
    def totals(self) -> Floats:
        """The negatives' share in each positive's stratum."""
        return np.diff(self._negatives[self._edges])[self.strata[self.cells[0]]]
