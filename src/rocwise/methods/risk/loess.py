"""Cleveland's loess, fitted exactly at every distinct risk in time that is linear in their number.

The tricube weight (1 − |u|³)³ is a polynomial on each side of the point that is fitted. So every
sum in a local fit is a combination of power sums over a range of rows, which running totals give.
Powers about one origin would lose all their digits, so the origin and the unit start afresh
whenever the point has moved a quarter of its bandwidth.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...kernels.arrays import Floats, Ints
from .outcomes import Outcomes

_POWERS = 14  # up to u⁹ in the weight, times u⁴ in the normal equations
_BATCH = 2048
_STRIDE = 0.25
# A term whose sum of squares is this far below the window's mass is rounding, and is left out.
_NEGLIGIBLE = 1e-11


@dataclass(frozen=True, eq=False)
class Loess:
    """Local polynomials of `degree` 1 or 2, each over the nearest `span` of the rows."""

    outcomes: Outcomes
    span: float
    degree: int

    @cached
    def bandwidth(self) -> Floats:
        """At each risk, the distance to the farthest of its nearest ⌊span·n⌋ rows."""
        x, reached = self.outcomes.risk, np.cumsum(self.outcomes.mass)
        wanted = max(math.floor(self.span * reached[-1] + 1e-5), 1)
        ends = reached.searchsorted(reached - self.outcomes.mass + wanted - 1e-5)
        ends[0] = min(ends[0], len(x) - 1)
        starts = np.flatnonzero(ends < len(x))
        left, right = x[starts], x[np.maximum(ends[starts], starts)]
        # Of the windows that hold enough rows, the best has its middle just below or above x.
        above = ((left + right) / 2).searchsorted(x)
        nearest = np.maximum(above - 1, 0), np.minimum(above, len(left) - 1)
        return np.minimum(*(np.maximum(x - left[w], right[w] - x) for w in nearest))

    @cached
    def fitted(self) -> Floats:
        """The smoothed share of events at each risk. It is not cut to 0 and 1."""
        x, h = self.outcomes.risk, self.bandwidth
        first, end = x.searchsorted(x - h, "right"), x.searchsorted(x + h)
        # A polynomial passes through as many risks as it has terms.
        fitted = self.outcomes.events / self.outcomes.mass
        points = np.flatnonzero(end - first > self.degree + 1)
        at, start = x[points], 0
        while start < len(points):
            stop = int(at.searchsorted(at[start] + _STRIDE * h[points[start]], "right"))
            block = points[start:stop]
            fitted[block] = np.concatenate([*self._fit_block(block, first[block], end[block])])
            start = stop
        return fitted

    def kernel(self, points: Ints) -> Floats:
        """The equivalent kernel: each risk's weight in the fit at `points` (points × risks)."""
        x, mass, h = self.outcomes.risk, self.outcomes.mass, self.bandwidth[points, None]
        distance = x - x[points, None]
        u = np.divide(distance, h, out=np.sign(distance), where=np.abs(distance) < h)
        weight = (1 - np.abs(u * u * u)) ** 3
        terms = _powers(u, self.degree + 1).transpose(1, 0, 2)
        normal = (terms * (weight * mass)[:, None]) @ terms.transpose(0, 2, 1)
        row = np.linalg.pinv(normal, rcond=_NEGLIGIBLE, hermitian=True)[:, :1]
        return (row @ terms)[:, 0] * weight  # type: ignore[no-any-return]

    def _fit_block(self, block: Ints, first: Ints, end: Ints) -> Iterator[Floats]:
        x, h = self.outcomes.risk, self.bandwidth
        origin, unit = (x[block[0]] + x[block[-1]]) / 2, h[block[0]]
        # Rounding can move a window's edge back by a row, whose weight there is 0.
        edges = np.maximum.accumulate(first), block, np.maximum.accumulate(end)
        totals = [self._power_sums(origin, unit, int(first[0]), each) for each in edges]
        for start, (before, here, after) in zip(
            range(0, len(block), _BATCH), zip(*totals, strict=True), strict=True
        ):
            points = block[start : start + _BATCH]
            sums = np.concatenate([after - before, after - 2 * here + before], axis=1)
            shift = (x[points] - origin) / unit
            for power in range(1, _POWERS):  # the binomial theorem, one factor at a time
                sums[power:] -= shift * sums[power - 1 : -1]
            sums *= _powers(unit / h[points], _POWERS)[:, None]
            plain, signed = sums[:, :2], sums[:, 2:]
            weighted = plain[:5] + 3 * (plain[6:11] - signed[3:8]) - signed[9:]
            yield _intercept(weighted[:, 0], weighted[:, 1], _NEGLIGIBLE * plain[0, 0], self.degree)

    def _power_sums(self, origin: float, unit: float, row: int, ends: Ints) -> Iterator[Floats]:
        """Σ mass·vᵏ and Σ events·vᵏ from `row` to each of `ends`, in batches (k × 2 × ends)."""
        outcomes, total = self.outcomes, np.zeros((_POWERS, 2, 1))
        for start in range(0, len(ends), _BATCH):
            wanted = ends[start : start + _BATCH]
            found = np.repeat(total, len(wanted), axis=2)
            while row < wanted[-1]:
                rows = slice(row, min(row + 2 * _BATCH, wanted[-1]))
                powers = _powers((outcomes.risk[rows] - origin) / unit, _POWERS)
                masses = np.array([outcomes.mass[rows], outcomes.events[rows]])
                here = slice(*wanted.searchsorted([row, rows.stop], "right"))
                if here.start < here.stop:
                    running = np.cumsum(powers[:, None] * masses, axis=2)
                    found[..., here] = total + running.take(wanted[here] - row - 1, axis=2)
                total, row = total + (powers @ masses.T)[..., None], rows.stop
            yield found


def _powers(values: Floats, count: int) -> Floats:
    powers = np.ones((count, *values.shape))
    for power in range(1, count):
        np.multiply(powers[power - 1], values, out=powers[power])
    return powers


def _intercept(s: Floats, t: Floats, floor: Floats, degree: int) -> Floats:
    """The local fit at u = 0 from s = Σ w·uᵏ and t = Σ w·y·uᵏ, by orthogonal polynomials."""
    mean, square, level = s[1] / s[0], s[2] / s[0], t[0] / s[0]
    spread, cross = s[2] - mean * s[1], s[3] - mean * s[2]
    spread = np.where(spread > floor, spread, np.inf)
    slope = (t[1] - mean * t[0]) / spread
    fit: Floats = level - slope * mean
    if degree == 2:
        bend = s[4] - square * s[2] - cross**2 / spread
        curvature = (t[2] - square * t[0] - slope * cross) / np.where(bend > floor, bend, np.inf)
        fit += curvature * (mean * cross / spread - square)
    return fit
