"""The Cox model of one score, with Efron's rule for tied times."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.caching import cached
from ...core.column_metadata import refuse_limits
from ...core.errors import InputError
from ...kernels.arrays import Floats, Ints
from .censoring import reverse_cumsum
from .follow_up import FollowUp

# The log hazard ratio between the extreme scores may reach this before sums overflow.
_WIDEST = 600.0
# More events than this at one time, as counts can give, are summed by the midpoint rule.
_MOST_TERMS = 10_000
_REMEDY = "Use the incident AUC by ranks, which needs only the order of the scores."


class _Terms(NamedTuple):
    """Efron's terms: one for each tied event, whose risk set lacks a `share` of those events."""

    step: Ints
    share: Floats
    mass: Floats


@dataclass(frozen=True, eq=False)
class Cox:
    """The fit. `x` is the score, rising with risk and scaled to run from -1/2 to 1/2."""

    sample: FollowUp
    x: Floats
    span: float

    @classmethod
    def of(cls, sample: FollowUp) -> "Cox":
        """The model of a sample whose scores are finite numbers that differ."""
        scale = sample.scale
        refuse_limits(scale.limits, f"For {sample.name!r}, Cox weighting", ", or use ranks")
        scores = sample.key if scale.is_labelled else scale.scores(sample.key).astype(float)
        span = float(scores.max()) - float(scores.min())
        if scale.is_labelled or not 0 < span < np.inf:
            raise InputError(
                f"Cox weights need finite numbers that differ, which {sample.name!r} does not "
                f"hold. {_REMEDY}"
            )
        sign = 1 if scale.direction == "higher" else -1
        return cls(sample, sign * ((scores - scores.min()) / span - 0.5), sign * span)

    @cached
    def slope(self) -> float:
        """The coefficient of `x`, by Newton's method within a shrinking bracket."""
        slope, low, high = 0.0, -_WIDEST, _WIDEST
        for _ in range(0 if self._separates() else 100):
            gradient, information = self._derivatives(slope)
            move = gradient / information if information > 0 else np.copysign(np.inf, gradient)
            if abs(move) < 1e-10:
                return float(slope + move)
            low, high = (slope, high) if gradient > 0 else (low, slope)
            slope = slope + move if low < slope + move < high else (low + high) / 2
        raise InputError(
            f"The Cox model of {self.sample.name!r} has no usable fit: the score orders the "
            f"events perfectly, or has an extreme outlier. {_REMEDY}"
        )

    @cached
    def hazard(self) -> Floats:
        """Each row's relative hazard."""
        return np.exp(self.slope * self.x)

    @cached
    def influence(self) -> Floats:
        """The slope's derivative by each row's mass: its score residual over the information."""
        sample, terms, x = self.sample, self._terms, self.x
        total, mean, _ = self._moments(self.slope)

        def by_step(values: Floats) -> Floats:
            return np.bincount(terms.step, terms.mass * values, len(sample.times)).astype(float)

        def exposure(values: Floats) -> Floats:
            own = by_step(terms.share * values)[sample.step] * sample.event
            return np.cumsum(by_step(values))[sample.step] - own

        failed = np.where(sample.event, by_step(np.ones(len(mean)))[sample.step], 1)
        observed = sample.event * (x - by_step(mean)[sample.step] / failed)
        expected = self.hazard * (x * exposure(1 / total) - exposure(mean / total))
        residuals: Floats = observed - expected
        return residuals / self._derivatives(self.slope)[1]

    def through_slope(self, by_case_mass: Floats) -> Floats:
        """A statistic's derivative by each row's mass, from that by each row's mass × hazard."""
        direct = self.hazard * by_case_mass
        return direct + float(self.sample.rows.masses @ (direct * self.x)) * self.influence

    def _separates(self) -> bool:
        """Monotone likelihood: each event has the extreme score at risk, and the slope is ±∞."""
        sample = self.sample
        for x in (self.x, -self.x):
            highest = np.full(len(sample.times), -np.inf)
            np.maximum.at(highest, sample.step, x)
            at_risk = np.maximum.accumulate(highest[::-1])[::-1]
            if np.all((x == at_risk[sample.step])[sample.event]):
                return True
        return False

    @cached
    def _terms(self) -> _Terms:
        sample, rows = self.sample, self.sample.rows
        tied = sample.by_step(sample.event * (1.0 if rows.counts is None else rows.counts))
        number = np.minimum(tied, _MOST_TERMS).astype(np.int64)
        step = np.repeat(np.arange(len(number)), number)
        place = np.arange(len(step)) - (np.cumsum(number) - number)[step]
        share = (place + 0.5) / number[step] - 0.5 / tied[step]
        return _Terms(step, share, sample.by_step(rows.masses * sample.event)[step] / number[step])

    def _moments(self, slope: float) -> tuple[Floats, Floats, Floats]:
        """Each term's total hazard, and the mean of x and of its square under it."""
        sample, terms = self.sample, self._terms
        hazard = sample.rows.masses * np.exp(slope * self.x)
        total, first, second = (
            reverse_cumsum(sample.by_step(values))[terms.step]
            - terms.share * sample.by_step(values * sample.event)[terms.step]
            for values in (hazard, hazard * self.x, hazard * self.x**2)
        )
        return total, first / total, second / total

    def _derivatives(self, slope: float) -> tuple[float, float]:
        """The gradient of the log partial likelihood, and the information."""
        sample, mass = self.sample, self._terms.mass
        _, mean, square = self._moments(slope)
        gradient = sample.rows.masses @ (sample.event * self.x) - mass @ mean
        return float(gradient), float(mass @ (square - mean**2))
