"""The curve of two kernel density estimates."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.estimate import UNIT
from ...core.influence import Influence
from ...inference.auc_interval import auc_interval
from ...inference.pivots import ExplicitLimits, Pivot
from ...inference.statistic import Statistic
from ...kernels.arrays import Floats
from ...kernels.ordering import cumulative_totals
from ...view.content import Fact, View
from . import wording
from .kernel_cdf import REACH, kernel_cdf
from .result import FittedCurve

# In bandwidths. Scores further apart never meet, and closing the gap keeps the sums' digits.
_WIDEST_GAP = 3.0 * REACH
_TRACED_POINTS = 20_000


@dataclass(frozen=True, eq=False, repr=False)
class KernelCurve(FittedCurve):
    """A fitted curve that spreads each score into a normal distribution."""

    _chosen_bandwidth: float | None = None

    @cached
    def bandwidth(self) -> float:
        """The kernel's standard deviation, on the score's scale."""
        return self._chosen_bandwidth or silverman(self._scores, self._masses.sum(axis=0))

    def view(self) -> View:
        rule = "as given" if self._chosen_bandwidth else "by Silverman's rule"
        facts = [Fact("bandwidth", "Bandwidth", self.bandwidth, rule)]
        return self._view(facts, [wording.kernel(self.bandwidth, rule)], wording.KERNEL_INTERVALS)

    def _metrics(self) -> Sequence[str]:
        return ("auc",)

    def _measure(self, metric: str) -> Statistic:
        return self._auc

    @property
    def _failure(self) -> str:
        if not self.curve.sample.has_both_classes:
            return "one class has no rows"
        return "" if self.bandwidth > 0 else "the scores do not vary"

    @cached
    def _positions(self) -> Floats:
        """Each level's distance from the most positive one, in bandwidths."""
        return cumulative_totals(np.minimum(-np.diff(self._scores) / self.bandwidth, _WIDEST_GAP))

    def _placements(self, masses: Floats) -> Floats:
        """At each level, the smoothed share of a class that outranks a smoothed row there."""
        positions = self._positions / math.sqrt(2)
        return kernel_cdf(positions, positions, masses / masses.sum())

    def _refit(self, masses: Floats) -> Sequence[float]:
        if not (self.converged and masses.any(axis=1).all()):
            return (math.nan,)
        return (float(np.clip(np.average(self._placements(masses[0]), weights=masses[1]), 0, 1)),)

    def _heights(self, fpr: Floats) -> Floats:
        if not self.converged:
            return np.full_like(fpr, np.nan)
        return np.where((fpr == 0) | (fpr == 1), fpr, np.interp(fpr, *self._traced))

    @cached
    def _traced(self) -> Floats:
        """The false-positive rates and the sensitivities at closely spaced thresholds."""
        cuts = np.linspace(-REACH, self._positions[-1] + REACH, _TRACED_POINTS)
        shares = (self._masses / self._sizes)[::-1]
        found = np.array([kernel_cdf(cuts, self._positions, share) for share in shares])
        return np.maximum.accumulate(np.clip(found, 0, 1), axis=1)

    @cached
    def _auc_influence(self) -> Influence:
        if not self.converged:
            return self._influence(np.full_like(self._masses, np.nan))
        positives, negatives = self._masses
        placements = np.array([-self._placements(negatives), self._placements(positives)])
        return self._influence(placements / self._sizes)

    @cached
    def _auc(self) -> Statistic:
        sample, (value,) = self.curve.sample, self._refit(self._masses)

        def own() -> Pivot:
            """Smoothing biases the area, so the limits also span the unbiased empirical area's."""
            variance = self._auc_influence.variance() if sample.has_spread else math.nan
            smoothed = auc_interval(value, variance, *sample.effective_sizes)
            empirical = auc_interval(sample.auc, sample.auc_variance, *sample.effective_sizes)

            def limit(deviate: float) -> float:
                limits = smoothed.limit(deviate), empirical.limit(deviate)
                return float(np.max(limits) if deviate > 0 else np.min(limits))

            return ExplicitLimits(value, smoothed.se, limit, method="kernel-span", bounds=UNIT)

        return Statistic(
            label="kernel-smoothed AUC",
            value=value,
            options=self.options,
            rows=sample.rows,
            bounds=UNIT,
            own=own,
            influence=lambda: self._auc_influence,
            replicates=lambda resampler: self._replicates(resampler)[:, 0],
            classes=sample.positive,
            order=lambda: (sample.key, sample.positive),
            test="t",
        )


def silverman(scores: Floats, masses: Floats) -> float:
    """0.9·min(SD, IQR/1.34)·n^(−1/5) of falling scores, or with the SD where the IQR is 0."""
    if len(scores) < 2:
        return 0.0
    size = masses.sum()
    sd = math.sqrt(masses @ (scores - masses @ scores / size) ** 2 / (size - 1))
    # A level spans the ranks of its rows, and quantiles are linear between neighbouring levels.
    ends = np.cumsum(masses)
    inset = np.minimum(masses, 1) / 2
    ranks = np.column_stack([ends - masses + inset, ends - inset]).ravel()
    upper, lower = np.interp(0.5 + (size - 1) * np.array([0.25, 0.75]), ranks, scores.repeat(2))
    return float(0.9 * (min(sd, (upper - lower) / 1.34) or sd) * size**-0.2)
