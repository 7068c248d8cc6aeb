"""The calibration figures with their intervals."""

import math
from dataclasses import dataclass
from functools import partial

import numpy as np

from ...core.caching import cached
from ...core.estimate import Estimate
from ...core.influence import Influence
from ...core.options import Options
from ...core.pivots import UNBOUNDED, UNIT, BootstrapPercentile, ExplicitLimits, Pivot, Wald
from ...core.resampling import Resampler
from ...core.sample import Sample
from ...core.score_intervals import wilson
from ...core.statistic import Statistic
from ...kernels.arrays import Array, Floats
from .calibration_band import CalibrationBand
from .calibration_fit import GAP_QUANTILES, GAPS, LINE, NODES, CalibrationFit
from .overall_measures import OVERALL_MEASURES
from .skew_correction import skew_corrected_interval

# With this many in the smaller class, a variance that the line implies counts for a half.
_HALF_TRUST = 100


@dataclass(frozen=True, eq=False)
class CalibrationInference:
    """A sample's fit, and the intervals that the options ask for."""

    sample: Sample
    fit: CalibrationFit
    options: Options

    @cached
    def _statistics(self) -> dict[str, Statistic]:
        """The statistics that have been asked for so far."""
        return {}

    def statistic(self, name: str) -> Statistic:
        """A figure of `LINE` or `OVERALL_MEASURES`."""
        if name not in self._statistics:
            self._statistics[name] = self._statistic(name)
        return self._statistics[name]

    def gap(self, name: str) -> Estimate:
        """A figure of `GAPS`. None has influence values where the model is calibrated."""
        value, level = self.fit.value(name), self.options.level

        def resampled() -> tuple[float, float, float]:
            pivot = BootstrapPercentile.of(value, self._gap_replicates[GAPS.index(name)])
            return *pivot.limits(level), pivot.se

        if self.options.interval == "bootstrap" and self.sample.has_spread:
            return Estimate._deferred(value, resampled, level, "bootstrap")
        return Estimate._deferred(value, partial(self._gap_limits, name, value), level, "score")

    def paired_difference(self, other: "CalibrationInference", name: str) -> Pivot | None:
        """A figure minus another model's for the same rows, by a t test. None where none varies."""
        first, second = self.statistic(name), other.statistic(name)
        assert first.influence is not None
        assert second.influence is not None
        gaps = first.influence().values - second.influence().values
        se = math.sqrt(Influence(self.sample.rows, gaps).variance())
        if not se > 1e-12 * abs(first.value):
            return None
        return Wald(first.value - second.value, se, method="influence", df=self._df)

    @cached
    def curve_band(self) -> CalibrationBand:
        """The error of the loess curve."""
        return self.fit.curve_band(self.sample)

    @cached
    def bin_band(self) -> CalibrationBand:
        """The error of the bins' rates."""
        return self.fit.bin_band(self.sample)

    @cached
    def spiegelhalter_z(self) -> float:
        """The Brier score's distance, in standard errors, from what calibrated risks give."""
        outcomes, rows = self.fit.outcomes, self.sample.rows
        p = outcomes.risk
        terms = (1 - 2 * p) * np.array([1 - p, -p])
        total = outcomes.events @ terms[0] + outcomes.others @ terms[1]
        variance = outcomes.mass @ ((1 - 2 * p) ** 2 * p * (1 - p))
        if not rows.simple and (plain := self._squares(terms, outcomes.events / outcomes.mass)):
            variance *= self._influence(terms).variance() / plain
        return float(total / math.sqrt(variance)) if variance > 0 else math.nan

    def _statistic(self, name: str) -> Statistic:
        sample, value, score = self.sample, self.fit.value(name), OVERALL_MEASURES.get(name)
        bounds = score.bounds if score else UNBOUNDED

        def slopes() -> Floats:
            if math.isfinite(value) and sample.has_spread:
                return self.fit.source(name).slopes(name)
            return np.full((2, len(self.fit.outcomes.risk)), np.nan)

        def own() -> Pivot:
            found = slopes()
            influence, inflation = self._influence(found), self._inflation(found)
            if bounds == UNIT and influence.variance() < 1e-30:
                # Every row adds the same. No mean of numbers from 0 to 1 varies more than a share.
                return wilson(value, sample.rows.effective_size())
            if score:
                return skew_corrected_interval(value, influence, bounds, inflation, self._df)
            # The logit scale has already taken the skewness out of a regression coefficient.
            se = math.sqrt(influence.variance())
            return ExplicitLimits(
                value, se, Wald(value, se * math.sqrt(inflation)).limit, method="score"
            )

        def printed() -> Pivot:
            return Wald(value, self.fit.line.model_se(name), method="wald")

        return Statistic(
            label=score.label if score else LINE[name],
            value=value,
            options=self.options,
            rows=sample.rows,
            bounds=bounds,
            own=own,
            others={"wald": printed} if name in LINE and sample.rows.simple else {},
            influence=lambda: self._influence(slopes()),
            replicates=lambda resampler: self._replicates(resampler, name)[:, 0],
            order=self._order,
            higher_is_better=score.higher_is_better if score else True,
        )

    @property
    def _df(self) -> float:
        """The smaller class makes most of a variance, so its size says how well that is known."""
        return max(min(self.sample.effective_sizes) - 1, 1)

    def _order(self) -> tuple[Array, Array]:
        return self.sample.key, self.sample.positive

    def _influence(self, slopes: Floats) -> Influence:
        return self.sample.influence(*slopes[:, ::-1], stratified=False)

    def _squares(self, slopes: Floats, rate: Floats) -> float:
        """The variance, were the masses plain counts with this share of events at each risk."""
        return float(self.fit.outcomes.mass @ (rate * slopes[0] ** 2 + (1 - rate) * slopes[1] ** 2))

    def _inflation(self, slopes: Floats) -> float:
        """A small sample may lack the rare, confident errors that make most of the variance.

        The calibration line says how often they happen, and is heeded where it gives more.
        """
        outcomes = self.fit.outcomes
        observed = self._squares(slopes, outcomes.events / outcomes.mass)
        if not observed > 0:
            return 1.0
        excess = max(self._squares(slopes, self.fit.line.recalibrated) / observed - 1, 0)
        return 1 + excess * _HALF_TRUST / (_HALF_TRUST + min(self.sample.effective_sizes))

    def _gap_limits(self, name: str, value: float) -> tuple[float, float, float]:
        band = self.bin_band if name == "ece" else self.curve_band

        def size(gaps: Floats) -> Floats:
            if name not in GAP_QUANTILES:
                return gaps @ band.shares
            above = round(GAP_QUANTILES[name] * NODES)
            ranked = np.sort(gaps[..., :NODES])
            return (ranked[..., above - 1] + ranked[..., above]) / 2

        return band.size_limits(value, size, self.options.level)

    def _replicates(self, resampler: Resampler, *names: str) -> Floats:
        def statistics(positives: Floats, negatives: Floats) -> Floats:
            drawn = map(self.fit.outcomes.redrawn, positives, negatives)
            fits = (CalibrationFit(outcomes, self.fit.smoothing) for outcomes in drawn)
            return np.array([[fit.value(name) for name in names] for fit in fits])

        return self.sample.resampled(resampler, statistics)

    @cached
    def _gap_replicates(self) -> Floats:
        resampler = Resampler(self.sample.rows, self.options, order=self._order())
        return self._replicates(resampler, *GAPS).T
