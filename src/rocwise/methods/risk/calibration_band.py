"""The sampling error of observed rates that are weighted means of outcomes: smoothed or grouped."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.distributions import critical_value
from ...core.sample import Sample
from ...kernels.arrays import Floats, Ints
from .outcomes import Outcomes

_DRAWS = 300
_CANDIDATES = np.linspace(-1.5, 1.5, 9)
_MOST_NUMBERS = 2**21


@dataclass(frozen=True, eq=False)
class CalibrationBand:
    """Rates `kernel @ groups.events`, read at some of the groups of neighbouring risks.

    Attributes:
        group: The group of each distinct risk, from the lowest up.
        rate: The observed rate in every group, smoothed or not.
        points: The groups at which the rates are read, one for each row of `kernel`.
    """

    sample: Sample
    group: Ints
    groups: Outcomes
    rate: Floats
    points: Ints
    kernel: Floats

    def limits(self, level: float) -> tuple[Floats, Floats]:
        """Pointwise score limits: each shift δ of the nearby rates with δ² ≤ z²·V(δ).

        For the rate in one group of independent rows they are Wilson's.
        """
        rate, z2 = self._rate, critical_value(level) ** 2
        a = 1 + z2 * self._squares.sum(axis=1)
        b = z2 * self._squares @ (1 - 2 * rate) / 2
        root = np.sqrt(b**2 + a * z2 * self._variance(rate))
        low, high = (np.clip(rate[self.points] + (b + side * root) / a, 0, 1) for side in (-1, 1))
        return low, high

    def size_limits(
        self, value: float, size: Callable[[Floats], Floats], level: float
    ) -> tuple[float, float, float]:
        """The limits and standard error of `value`, the `size` of the gaps between rate and risk.

        Noise adds to any such size, so that even a perfect model has one. The lower limit is the
        least true size of which `value` is a plausible outcome, for gaps of the observed shape
        under simulated normal noise. That shape is noisy too, so both limits lie at least z of the
        largest simulated standard errors away. `size` takes absolute gaps along the last axis.
        """
        if not self.sample.has_spread:
            return np.nan, np.nan, np.nan
        risk, z = self.groups.risk, critical_value(level)
        shape = self.rate - risk
        scale = float(size(np.abs(shape[self.points])))
        shape = shape / scale if scale > 1e-9 else np.where(risk < 0.5, 1.0, -1.0)
        reach = z * float(size(np.sqrt(self._variance(self._floored(self.rate)))))
        candidates = np.unique(np.maximum(np.r_[0, value + reach * _CANDIDATES], 0))
        gaps = candidates[:, None] * shape
        spread = np.sqrt(self._variance(self._floored(risk + gaps)))
        sizes = size(np.abs(gaps[:, None, self.points] + spread[:, None] * self._draws))
        roots = np.sqrt(sizes)  # close to normal, even where the true size is 0
        plausible = np.maximum.accumulate(roots.mean(axis=1) + z * roots.std(axis=1))
        low, spreads = np.interp(np.sqrt(value), plausible, candidates), sizes.std(axis=1)
        low, high = min(low, value - z * spreads.max()), min(value + z * spreads.max(), 1.0)
        se = np.interp(value, candidates, spreads)
        return max(float(low), 0.0), max(float(high), value), float(se)

    @cached
    def shares(self) -> Floats:
        """The share of the rows whose risk is nearest to each point."""
        risk = self.groups.risk
        # Rounded, or the last bit would decide for a risk halfway between two points.
        nearest = np.abs(risk[:, None] - risk[self.points]).round(12).argmin(axis=1)
        return np.bincount(nearest, self.groups.mass, len(self.points)) / self.groups.total

    @cached
    def _rate(self) -> Floats:
        return np.clip(self.rate, 0, 1)

    def _floored(self, rates: Floats) -> Floats:
        """Rates kept half an event from 0 and 1, where they would have no noise."""
        least = np.minimum(0.5 / self.groups.total, 0.5)
        return np.clip(rates, least, 1 - least)

    def _variance(self, rates: Floats) -> Floats:
        return (rates * (1 - rates)) @ self._squares.T

    @cached
    def _squares(self) -> Floats:
        return self.kernel**2 * self.groups.mass * self._design_effect[:, None]

    @cached
    def _draws(self) -> Floats:
        """Normal noise at the points, with their correlation and a variance of 1."""
        rate = self._floored((self._rate + self.groups.risk) / 2)
        loadings = self.kernel * np.sqrt(self.groups.mass * rate * (1 - rate))
        loadings /= np.linalg.norm(loadings, axis=1, keepdims=True)
        return np.random.default_rng(0).standard_normal((_DRAWS, len(rate))) @ loadings.T

    @cached
    def _design_effect(self) -> Floats:
        """At each point, the variance under weights and clusters over that of plain counts."""
        sample, rows, rate = self.sample, self.sample.rows, self._rate
        if not sample.has_spread or rows.simple:
            return np.full(len(self.points), 1.0 if sample.has_spread else np.nan)
        group = self.group[::-1][sample.level]
        residual = sample.positive - rate[group]
        parts = np.array_split(self.kernel, 1 + len(self.kernel) * rows.size // _MOST_NUMBERS)
        actual = np.concatenate([np.diag(rows.products(k[:, group] * residual)) for k in parts])
        plain = self.kernel**2 @ np.bincount(group, rows.masses * residual**2, len(rate))
        kish = np.full(len(plain), rows.count() / rows.effective_size())
        effect = np.divide(actual, plain, out=kish, where=(plain > 1e-24) & (actual > 1e-6 * plain))
        corrected: Floats = effect * rows.units() / (rows.units() - 1)
        return corrected
