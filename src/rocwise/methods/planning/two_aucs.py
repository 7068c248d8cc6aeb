"""The goals of a study that compares two AUCs, from assumptions or from a pilot."""

import math
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.binormal import Binormal
from ...core.caching import cached
from ...core.distributions import quantile, upper_tail
from ...core.messages import Note, Setting
from ...inference.unseen_rows import UnseenRows
from ...kernels.arrays import Floats
from ...view.bibliography import DELONG_1988, OBUCHOWSKI_MCCLISH_1997
from ...view.content import Exact, Fact, Method
from .auc_variance import VarianceComponents, VarianceMoments
from .one_auc import NEAR_PERFECT, HypothesisGoal, degrees_of_freedom, normal_scores


@dataclass(frozen=True, eq=False, kw_only=True)
class DifferenceTest(HypothesisGoal):
    """To show a difference, or its absence to within `margin`. The effect is first minus second."""

    effect_name = "difference", "difference"
    default_method = "delong"
    margin: float | None

    @property
    @abstractmethod
    def aucs(self) -> tuple[float, float]:
        """The true AUC of each score."""

    @abstractmethod
    def _covariance(self, m: float, n: float) -> Floats:
        """The two areas' covariance matrix, as the test takes it."""

    def _variance(self, m: float, n: float) -> float:
        """The true variance of their difference."""
        return _of_difference(self._covariance(m, n))

    def _effective(self, m: float, n: float) -> tuple[float, float]:
        """The effective sizes of m positives and n negatives."""
        return m, n

    def _moments(self, m: float, n: float) -> tuple[float, float]:
        """The variance of the test's own variance, and its covariance with the difference."""
        return 0.0, 0.0

    def power(self, m: float, n: float) -> float:
        """The chance that the estimate clears each bound by z of its standard errors."""
        matrix, true, z = self._covariance(m, n), self._variance(m, n), quantile(1 - self.tail)
        if self.method == "obuchowski":  # whose null hypothesis gives both the first's variance
            cutoff = z * math.sqrt(max(2 * (matrix[0, 0] - matrix[0, 1]), 0))
            return upper_tail((cutoff - abs(self.effect)) / math.sqrt(true))
        taken, (noise, covariance) = _of_difference(matrix), self._moments(m, n)
        # Student's t allows for what a large-sample account of the standard error leaves out.
        se, df = math.sqrt(taken), degrees_of_freedom(*self._effective(m, n))
        if self.margin is not None and noise > 0:
            df = max(min(df, 2 * taken**2 / noise), 1)
        failures, t = 0.0, quantile(1 - self.tail, df)
        for side, bound in self._bounds:
            # The estimate and its standard error vary together. A gain from that is not banked.
            spread = math.sqrt(
                true + max(z * z * noise / (4 * taken) - side * z * covariance / se, 0)
            )
            lead = side * (self.effect - bound) - t * se
            failures += upper_tail((lead - max(self._unseen(m, n, side) - t * se, 0)) / spread)
        return max(1 - failures, 0)

    def _unseen(self, m: float, n: float, side: int) -> float:
        """How far the guard for unseen rows extends the limit that must be on that `side`."""
        shifts = UnseenRows.of_auc(np.array(self.aucs), *self._effective(m, n)).shift(2 * self.tail)
        return float(np.max(-side * shifts * [1, -1]))

    @property
    def _bounds(self) -> list[tuple[int, float]]:
        """The side on which the difference must be shown to lie, of each bound."""
        if self.margin is None:
            return [(1 if self.effect >= 0 else -1, 0.0)]
        return [(1, -self.margin), (-1, self.margin)][: 1 + (self.alternative == "equivalence")]

    @property
    def aim(self) -> str:
        if self.margin is None:
            return f"detect a difference of {self.effect:.3g} between two areas"
        return (
            f"show {self.alternative} at a margin of {self.margin:g}, where the areas truly "
            f"differ by {self.effect:.3g}"
        )

    def assumptions(self) -> Iterator[Fact]:
        yield from super().assumptions()
        if self.margin is not None:
            yield Fact("one_sided_alpha", "Level of each one-sided test", Exact(self.tail))
            yield Fact("margin", "Margin", Exact(self.margin))

    def sentence(self) -> Method:
        if self.method == "obuchowski":
            text = "Power followed the formula of Obuchowski and McClish."
            return Method(text, [OBUCHOWSKI_MCCLISH_1997])
        text = "Power was computed for DeLong's test of two AUCs, as implemented in rocwise."
        return Method(text, [DELONG_1988])


@dataclass(frozen=True, eq=False, kw_only=True)
class AssumedDifference(DifferenceTest):
    """A comparison of two binormal scores.

    Attributes:
        first: The first AUC, where it is not the second plus the effect.
        sd_ratios: Of the first score and of the second.
        correlations: Between the scores, among the positives and among the negatives.
        specificity: The range of a partial area.
    """

    first: float | None
    second: float
    sd_ratios: tuple[float, float]
    correlations: tuple[float, float]
    specificity: tuple[float, float] | None = None

    @property
    def aucs(self) -> tuple[float, float]:
        return self.second + self.effect if self.first is None else self.first, self.second

    @property
    def curves(self) -> tuple[Binormal, Binormal]:
        """The true curve of each score."""
        first, second = map(Binormal.of, self.aucs, (1 / ratio for ratio in self.sd_ratios))
        return first, second

    @property
    def span(self) -> tuple[float, float]:
        """The false-positive rates that the areas cover."""
        low, high = self.specificity or (0, 1)
        return 1 - high, 1 - low

    def _covariance(self, m: float, n: float) -> Floats:
        first, second = self.curves
        if self.method == "delong":
            own = [VarianceComponents.shared(curve, curve).estimated(m, n) for curve in self.curves]
            shared = VarianceComponents.shared(first, second, self.correlations).estimated(m, n)
        else:
            one, other = (curve.area_gradient(*self.span) for curve in self.curves)
            # The paper's variances, unlike its covariance, leave out the term between a and b.
            own = [
                float(gradient**2 @ np.diag(_parameters(curve, curve, (1, 1), m, n)))
                for gradient, curve in ((one, first), (other, second))
            ]
            shared = float(one @ _parameters(first, second, self.correlations, m, n) @ other)
        return np.array([[own[0], shared], [shared, own[1]]])

    def _variance(self, m: float, n: float) -> float:
        if self.method == "obuchowski":
            return super()._variance(m, n)
        return VarianceComponents.of_difference(*self.curves, self.correlations).variance(m, n)

    def _moments(self, m: float, n: float) -> tuple[float, float]:
        return self._model.moments(m, n)

    @cached
    def _model(self) -> VarianceMoments:
        return VarianceMoments(self.curves, self.correlations)

    @property
    def effects(self) -> tuple[float, float]:
        return 0.0, (NEAR_PERFECT if self.side > 0 else 1 - NEAR_PERFECT) - self.second

    def assumptions(self) -> Iterator[Fact]:
        yield Fact("first", "First AUC", Exact(round(self.aucs[0], 4)))
        yield Fact("second", "Second AUC", Exact(round(self.second, 4)))
        if self.specificity:
            yield Fact("specificity", "Specificity", "{:g} to {:g}".format(*self.specificity))
        for kind, value in zip(("positives", "negatives"), self.correlations, strict=True):
            yield Fact(f"correlation_{kind}", f"Correlation of scores in {kind}", Exact(value))
        yield from super().assumptions()
        equal = self.sd_ratios[0] == self.sd_ratios[1]
        yield from normal_scores(
            self.sd_ratios[0] if equal else "{:g} and {:g}".format(*self.sd_ratios)
        )

    def notes(self, m: int, n: int) -> Iterator[Note]:
        if not self.specificity:  # the default method has no partial areas
            yield from super().notes(m, n)
        if not any(self.correlations):
            yield Note(
                "uncorrelated-scores",
                "The scores are taken as uncorrelated, as in two separate samples of this size "
                "each. If every subject takes both tests, giving ",
                Setting("correlation"),
                " saves subjects.",
            )


def _parameters(
    one: Binormal, other: Binormal, correlations: tuple[float, float], m: float, n: float
) -> Floats:
    """The covariance between the a and b of two curves that are fitted to the same subjects."""
    (positive, negative), slopes = correlations, one.b * other.b
    own = [positive / m + negative * slopes / n, negative**2 * slopes / (2 * n)]
    return positive**2 * np.outer(one, other) / (2 * m) + np.diag(own)


def _of_difference(matrix: Floats) -> float:
    return max(float(matrix[0, 0] + matrix[1, 1] - 2 * matrix[0, 1]), 1e-300)
