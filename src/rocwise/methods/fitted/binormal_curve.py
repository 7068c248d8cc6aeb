"""The binormal curve of a score, with the intervals of its parameters."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...core.caching import cached
from ...core.distributions import quantile
from ...core.estimate import UNBOUNDED, UNIT, Estimate
from ...core.influence import Influence
from ...core.messages import Note
from ...inference.auc_interval import auc_interval
from ...inference.pivots import Pivot, TransformedWald, Wald
from ...inference.statistic import Statistic
from ...kernels.arrays import Floats
from ...view.content import Fact, P, View
from . import wording
from .closed_form_fits import BinormalFit, by_least_squares, by_moments
from .goodness_of_fit import GoodnessOfFit, goodness_of_fit
from .maximum_likelihood import by_likelihood
from .result import FittedCurve

_LABELS = {"auc": "fitted AUC", "a": "binormal intercept", "b": "binormal slope"}
_BOUNDS = {"auc": UNIT, "a": UNBOUNDED, "b": (0.0, math.inf)}


@dataclass(frozen=True, eq=False, repr=False)
class BinormalCurve(FittedCurve):
    """A fitted curve with sensitivity = Φ(a + b·Φ⁻¹(false-positive rate))."""

    @property
    def a(self) -> Estimate:
        """The gap between the classes' latent means, in standard deviations of the positives."""
        return self._measure("a").estimate

    @property
    def b(self) -> Estimate:
        """The negatives' latent standard deviation over the positives'."""
        return self._measure("b").estimate

    @cached
    def d_a(self) -> Estimate:
        """The gap between the means in pooled standard deviations, √2·Φ⁻¹(AUC)."""
        auc, deviate = self.auc, self._fit.curve.deviate
        value = math.sqrt(2) * deviate

        def spread() -> tuple[float, float, float]:
            low, high = (math.sqrt(2) * quantile(limit) for limit in (auc.low, auc.high))
            slope = 2 * math.sqrt(math.pi) * math.exp(min(deviate**2 / 2, 700))
            return min(low, value), max(high, value), slope * auc.se

        return Estimate._deferred(value, spread, auc.level, auc.method)

    @cached
    def crossing(self) -> float:
        """The false-positive rate at which the curve crosses the diagonal; NaN where b is 1."""
        a, b = self._fit.curve
        return math.nan if b == 1 else math.erfc(a / (b - 1) / math.sqrt(2)) / 2

    @cached
    def goodness_of_fit(self) -> GoodnessOfFit:
        """Pearson's test of the binormal shape, with `statistic`, `df` and `p`."""
        testable = self.converged and self.curve.sample.rows.simple
        return goodness_of_fit(self._masses, self._fit.curve) if testable else GoodnessOfFit()

    @cached
    def cutoffs(self) -> Floats:
        """The likelihood fit's rising latent cut-offs, where the negatives are standard normal."""
        return -self._fit.edges[::-1]

    @property
    def log_likelihood(self) -> float:
        """That of the ratings, or of a continuous score's runs. NaN for other methods."""
        return self._fit.log_likelihood

    def view(self) -> View:
        test = self.goodness_of_fit
        detail = "" if math.isnan(test.p) else f"χ² = {test.statistic:.2f} on {test.df} df"
        facts = [
            Fact("a", "Intercept a", self.a),
            Fact("b", "Slope b", self.b, "SD of negatives over SD of positives"),
            Fact("d_a", "d_a", self.d_a),
            Fact("goodness_of_fit_p", "Goodness of fit, p", P(test.p), detail),
        ]
        fit = [wording.FITS[self.method], *([] if math.isnan(test.p) else [wording.GOODNESS])]
        more = {"crossing": self.crossing, "goodness_of_fit": test._asdict()}
        if self.method == "binormal":
            more["log_likelihood"] = self.log_likelihood
        own = wording.binormal_intervals(
            by_model=self._by_model, floored=not self.options.conventional
        )
        return self._view(facts, fit, own, **more)

    def _main_estimates(self) -> dict[str, Estimate]:
        return {label: self._measure(metric).estimate for metric, label in _LABELS.items()}

    def _metrics(self) -> Sequence[str]:
        return tuple(_LABELS)

    def _measure(self, metric: str) -> Statistic:
        return self._statistics[metric]

    def _shape_notes(self) -> Iterator[Note]:
        yield from wording.hook_notes(self._fit.curve, self.crossing)
        yield from wording.goodness_notes(self.goodness_of_fit, self.curve.sample.rows)

    @property
    def _failure(self) -> str:
        return self._fit.failure

    def _heights(self, fpr: Floats) -> Floats:
        return self._fit.curve.height(fpr)

    @cached
    def _fit(self) -> BinormalFit:
        return self._fitted(self._masses)

    def _fitted(self, masses: Floats) -> BinormalFit:
        if not masses.any(axis=1).all():
            return BinormalFit.failed(masses, "one class has no rows")
        if self.method == "moments":
            return by_moments(masses, self._scores)
        return by_likelihood(masses) if self.method == "binormal" else by_least_squares(masses)

    def _refit(self, masses: Floats) -> Sequence[float]:
        curve = self._fitted(masses).curve
        return curve.auc, *curve

    @cached
    def _derivatives(self) -> Floats:
        return self._fit.derivatives()

    @property
    def _by_model(self) -> bool:
        """Whether variances are the model's own, rather than from influence values."""
        textbook = self.method == "moments" and self.options.conventional
        return self.curve.sample.rows.simple and (self.method == "binormal" or textbook)

    def _weights_effect(self, gradient: Floats) -> float:
        """How much the model's variance grows where each class has Kish's size for its weights."""
        sample, covariance = self.curve.sample, self._fit.curve.covariance
        if not sample.rows.weighted:
            return 1.0
        members = np.array([sample.positive, ~sample.positive], float)
        kish = (members @ sample.rows.masses) ** 2 / np.diag(sample.rows.row_products(members))
        weighted, plain = (gradient @ covariance(*x) @ gradient for x in (kish, self._sizes[:, 0]))
        return float(weighted / plain)

    @cached
    def _statistics(self) -> dict[str, Statistic]:
        return {metric: self._statistic(place, metric) for place, metric in enumerate(_LABELS)}

    def _statistic(self, place: int, metric: str) -> Statistic:
        sample, curve, options = self.curve.sample, self._fit.curve, self.options
        value, bounds = (curve.auc, *curve)[place], _BOUNDS[metric]
        gradient = np.array([curve.area_gradient(), (1, 0), (0, 1)][place])

        def influence() -> Influence:
            return self._influence(np.tensordot(gradient, self._derivatives, 1))

        def se() -> float:
            if not (self.converged and sample.has_spread):
                return math.nan
            model = float(gradient @ self._fit.covariance @ gradient)
            if self._by_model:
                return math.sqrt(model)
            # Influence values allow for the design, but fall short of the model in small samples.
            least = model if metric == "auc" else model * self._weights_effect(gradient)
            return math.sqrt(max(influence().variance(), 0 if options.conventional else least))

        def own() -> Pivot:
            if metric == "auc":
                pivot = auc_interval(value, se() ** 2, *sample.effective_sizes)
                return replace(pivot, method="newcombe-fitted")
            kind, method = (Wald, "t") if metric == "a" else (TransformedWald, "log-t")
            df = max(min(sample.effective_sizes) - 1, 1)
            return kind(value, se(), method=method, bounds=bounds, df=df)

        def wald() -> Pivot:
            return Wald(value, se(), method="wald", bounds=bounds)

        return Statistic(
            label=_LABELS[metric],
            value=value,
            options=options,
            rows=sample.rows,
            bounds=bounds,
            own=own,
            others={"wald": wald},
            influence=influence,
            replicates=lambda resampler: self._replicates(resampler)[:, place],
            classes=sample.positive,
            order=sample.order,
            test="t" if metric == "auc" else "mover",
        )
