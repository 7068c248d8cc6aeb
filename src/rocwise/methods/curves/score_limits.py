"""Score intervals for what is read off a curve, with no resampling and no density estimate.

A point (f, s) is consistent with the data when, at some threshold, the score statistics of both
observed rates are small together: z₁² + z₂² ≤ z². So the deviate is split as z·cos θ for the
false-positive rate, which slides the curve sideways, and z·sin θ for the sensitivity, which gets
Wilson's limit. The limit is the farthest over θ. In large samples this is the Wald interval.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.cells import Cells
from ...core.estimate import UNIT, Estimate
from ...core.metrics import FN, FP, TN, TP
from ...core.tallied import Tallied
from ...core.tally import rates
from ...inference.effective_size import variance_scale
from ...inference.pivots import ExplicitLimits, InvertedTest, Pivot
from ...inference.proportions import wilson_limit
from ...kernels.arrays import Floats
from ...kernels.ordering import cumulative_totals
from .geometry import ROUNDING, height, swap_classes

_ANGLES = np.linspace(0, np.pi / 2, 33)[:, None]
_STRIPS = 64
# The prior weight of the binomial variance, in overlapping rows, against a lower observed one.
_PRIOR = 4
# The least share of its binomial standard error that each x slides by.
_LEAST_SLIDE = 0.5


@dataclass(frozen=True, eq=False)
class OrientedCurve:
    """A curve as the rate that is read (y) against the error rate that is fixed (x).

    For `fixed="specificity"` that is the usual curve. For `"sensitivity"` the classes swap.
    """

    sample: Tallied
    fixed: str

    @cached
    def xy(self) -> tuple[Floats, Floats]:
        """The points, by rising x."""
        return self.orient(self.sample.tally.fpr, self.sample.tally.tpr)

    def orient(self, fpr: Floats, tpr: Floats) -> tuple[Floats, Floats]:
        """x and y of any curve, or batch of curves."""
        return (fpr, tpr) if self.fixed == "specificity" else swap_classes(fpr, tpr)

    def of_masses(self, positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
        """x and y of a batch of resamples, from each class's masses per level."""
        return self.orient(rates(cumulative_totals(negatives)), rates(cumulative_totals(positives)))

    def by_level(self, along_y: Floats, along_x: Floats) -> tuple[Floats, Floats]:
        """Values for each class along the curve, as the tally's positives and negatives."""
        return (along_y, along_x) if self.fixed == "specificity" else (along_x[::-1], along_y[::-1])

    def class_sizes(self) -> tuple[float, float]:
        """The Kish sizes of the class that is read and of the one that is fixed."""
        m, n = self.sample.effective_sizes if self.sample.has_spread else (math.nan, math.nan)
        return (m, n) if self.fixed == "specificity" else (n, m)

    def sizes_at(self, at: Floats) -> tuple[Floats, Floats]:
        """The effective sizes of both rates at each x, which weights and clusters reduce."""
        sample, x = self.sample, self.xy[0]
        if sample.rows.simple or not sample.has_spread:
            m, n = self.class_sizes()
            return np.full(len(at), float(m)), np.full(len(at), float(n))
        points = np.minimum(x.searchsorted(at + ROUNDING, "right") - 1, len(x) - 1)
        swapped = self.fixed == "sensitivity"
        tables = map(sample.cells, len(x) - 1 - points if swapped else points)
        positives, negatives = np.array([self._effective_sizes(cells) for cells in tables]).T
        return (negatives, positives) if swapped else (positives, negatives)

    def limits(self, at: Floats, deviate: float, sizes: tuple[Floats, Floats]) -> Floats:
        """The confidence limit of y at each x: the lower one where `deviate` is negative."""
        shift = deviate * np.cos(_ANGLES) * np.sqrt(at * (1 - at) / sizes[1])
        reached = self.shifted_height(at, shift, sizes[1])
        if deviate < 0:  # no sample shows that the curve is above 0 at its very start
            reached[:, at <= 0] = 0
        limits = wilson_limit(reached, sizes[0], deviate * np.sin(_ANGLES))
        ends: Floats = limits.max(axis=0) if deviate > 0 else limits.min(axis=0)
        return np.where(at >= 1, limits[-1] * 0 + 1, ends)

    def shifted_height(self, at: Floats, shift: Floats, size: Floats | float = math.inf) -> Floats:
        """The curve's height at `at + shift`, which is 0 before its start.

        One point's farthest limit always falls on an outer corner of the curve's steps. Taking half
        a row of `size` off the shift makes up for that, as a mid-p value does.
        """
        moved = at + np.sign(shift) * np.maximum(np.abs(shift) - 0.5 / size, 0)
        return np.where(moved < 0, 0.0, height(*self.xy, np.clip(moved, 0, 1)))

    def point_pivot(self, at: float) -> Pivot:
        """The interval of y at one x."""
        place = np.array([at])
        sizes = self.sizes_at(place)

        def limit(deviate: float) -> float:
            return float(self.limits(place, deviate, sizes)[0])

        value = float(height(*self.xy, at))
        return ExplicitLimits(value, (limit(1) - limit(-1)) / 2, limit, method="score", bounds=UNIT)

    def mean_pivot(self, start: float, end: float, mean: float, variances: Floats) -> Pivot:
        """The interval of the mean of y from x = `start` to `end`.

        `variances` are the mean's variance from the class that is read, from the fixed class,
        and in all, which differs from their sum where clusters hold both.
        """
        (x, y), (m, n) = self.xy, self.class_sizes()
        of_read, of_fixed, total = variances
        at = start + (end - start) * (np.arange(_STRIPS) + 0.5) / _STRIPS
        # Sliding each x by its own standard error would move the mean by `swing`. The errors at
        # different x partly cancel, so the slide shrinks until it matches the observed variance.
        middles = (x[1:] + x[:-1]) / 2
        rise = np.diff(np.clip(y, *height(x, y, np.array([start, end]))))
        swing = np.sum(rise * np.sqrt(middles * (1 - middles))) / (end - start)
        slide = math.sqrt(of_fixed) / swing if of_fixed > 0 < swing else 1 / math.sqrt(n)
        spread = max(slide, _LEAST_SLIDE / math.sqrt(n)) * np.sqrt(at * (1 - at))
        overlap = 4 * m * mean * (1 - mean)
        observed = m * of_read / (mean * (1 - mean)) if overlap > 0 else 1.0
        size = m / variance_scale(observed, overlap, _PRIOR)
        shared = math.sqrt(total / (of_read + of_fixed)) if of_read + of_fixed > 0 else 1.0
        offset = mean - float(height(x, y, at).mean())

        def limit(deviate: float) -> float:
            z = deviate * shared
            reached = self.shifted_height(at, z * np.cos(_ANGLES) * spread).mean(
                axis=1, keepdims=True
            )
            limits = wilson_limit(np.clip(reached + offset, 0, 1), size, z * np.sin(_ANGLES))
            return float(limits.max() if deviate > 0 else limits.min())

        return ExplicitLimits(mean, math.sqrt(total), limit, method="score", bounds=UNIT)

    def _effective_sizes(self, cells: Cells) -> list[float]:
        """For the rate of each class: Kish's size over the shrunken design effect."""
        sizes = list(self.sample.effective_sizes)
        for place, (called, member) in enumerate([(TP, TP + FN), (FP, FP + TN)]):
            mass, kish, units = member @ cells.mass, sizes[place], self.sample.class_units[place]
            rate = called @ cells.mass / mass
            if ROUNDING < rate < 1 - ROUNDING:
                variance = cells.squares((called - rate * member) / mass) * units / (units - 1)
                binomial = rate * (1 - rate)
                ratio = kish * variance / binomial
                sizes[place] /= float(variance_scale(ratio, 4 * kish * binomial, _PRIOR))
        return sizes


def equal_error_interval(sample: Tallied, level: float) -> Estimate:
    """The equal error rate: every e for which the point (e, 1 − e) is consistent with the data."""
    if not sample.has_both_classes:
        return Estimate(math.nan, level=level, method="score")
    oriented = OrientedCurve(sample, "specificity")
    x, y = oriented.xy
    value = float(np.interp(1, x + y, x))

    def spread() -> tuple[float, float, float]:
        sizes = oriented.sizes_at(np.array([value]))
        m, n = float(sizes[0][0]), float(sizes[1][0])
        # The point of the curve that is nearest to (e, 1 − e), in standard errors of each rate.
        near = sample.tally.thinned(2000)
        px, py = x[near] * math.sqrt(n), y[near] * math.sqrt(m)
        dx, dy = np.diff(px), np.diff(py)
        corner = 0.35 / math.sqrt(
            m + n
        )  # the nearest point is an outer corner: see `shifted_height`

        def statistic(e: float) -> float:
            ex, ey = e * math.sqrt(n) - px[:-1], (1 - e) * math.sqrt(m) - py[:-1]
            along = np.clip((ex * dx + ey * dy) / np.maximum(dx * dx + dy * dy, 1e-300), 0, 1)
            distance = math.sqrt(np.min((ex - along * dx) ** 2 + (ey - along * dy) ** 2))
            distance += min(distance, corner)
            return math.copysign(distance / math.sqrt(max(e * (1 - e), 1e-300)), value - e)

        pivot = InvertedTest(value, math.nan, statistic, bounds=UNIT)
        return *pivot.limits(level), (pivot.limit(1) - pivot.limit(-1)) / 2

    return Estimate._deferred(value, spread, level, "score")
