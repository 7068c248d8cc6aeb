"""Cohen's kappa of a table of any size, plain or weighted."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.influence import Influence
from ...core.metrics import SIGNED
from ...core.options import Options
from ...inference.effective_size import effective_size
from ...inference.pivots import ExplicitLimits, Pivot, Wald
from ...inference.proportions import wilson_limit
from ...kernels.arrays import Floats

# The power of the distance between two classes by which their disagreement counts.
POWERS = {"kappa": 0, "kappa_linear": 1, "kappa_quadratic": 2}
# So many rows, spread over all cells, stand for the disagreements that a small sample lacks.
_PSEUDO_COUNT = 2.0


@dataclass(frozen=True, eq=False)
class Kappa:
    """One minus the observed disagreement over that of chance (Cohen 1960, 1968)."""

    matrix: Floats
    power: int

    @property
    def value(self) -> float:
        """Kappa; NaN where every row is in one class on both sides."""
        return 1 - self._observed / self._expected if self._expected > 0 else math.nan

    @cached
    def gradient(self) -> Floats:
        """The derivative by each cell's mass."""
        if math.isnan(self.value):
            return np.full_like(self.matrix, np.nan)
        weights, shares = self._weights, self._shares
        margins = (weights @ shares.sum(axis=0))[:, None] + shares.sum(axis=1) @ weights
        numerator = (1 - self.value) * margins - weights - self._observed
        slopes: Floats = numerator / (self._expected * self.matrix.sum())
        return slopes

    def pivot(self, influence: Influence, options: Options) -> Pivot:
        """Wilson's interval for the observed disagreement, at the size that gives kappa's variance.

        `"wald"` and `conventional` give that of Fleiss, Cohen and Everitt (1969) instead.
        """
        se = math.sqrt(influence.variance())
        method = "wald" if options.conventional or options.interval == "wald" else "kappa-wilson"
        if method == "wald" or math.isnan(se):
            return Wald(self.value, se, method=method, bounds=SIGNED)
        rows = influence.rows
        smooth = Kappa(self.matrix + _PSEUDO_COUNT / self.matrix.size, self.power)
        size = rows.effective_size()
        if not rows.simple:
            size = float(effective_size(size, self._unit_variance, (se * self._expected) ** 2))
        size *= smooth._observed * (1 - smooth._observed) / smooth._unit_variance

        def at(deviate: float) -> float:
            return 1 - float(wilson_limit(self._observed, size, -deviate)) / self._expected

        df = max(rows.effective_units() - 1, 1)
        return ExplicitLimits(self.value, se, at, method=method, bounds=SIGNED, df=df)

    @cached
    def _weights(self) -> Floats:
        places = np.linspace(0, 1, len(self.matrix))
        gaps = np.abs(places[:, None] - places)
        weights: Floats = gaps**self.power * (gaps > 0)
        return weights

    @cached
    def _shares(self) -> Floats:
        shares: Floats = self.matrix / self.matrix.sum()
        return shares

    @cached
    def _observed(self) -> float:
        return min(float(np.sum(self._weights * self._shares)), 1.0)

    @cached
    def _expected(self) -> float:
        return float(self._shares.sum(axis=1) @ self._weights @ self._shares.sum(axis=0))

    @cached
    def _unit_variance(self) -> float:
        """One row's variance, on the scale of the disagreement."""
        scaled = self.gradient * self._expected * self.matrix.sum()
        return float(np.sum(self._shares * scaled**2))
