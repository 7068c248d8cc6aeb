"""Overall measures of predicted risks. Each is one row of a table: a formula of a few means."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...core.caching import cached
from ...core.estimate import UNIT
from ...kernels.arrays import Floats
from .outcomes import Outcomes


class Means(NamedTuple):
    """Means over the rows, of outcome y and risk p. Formulas must allow complex values."""

    y: Any
    p: Any
    yp: Any
    squared: Any
    absolute: Any
    loss: Any

    @property
    def null_loss(self) -> Any:
        """The log loss of giving everyone the event rate."""
        return -self.y * np.log(self.y) - (1 - self.y) * np.log(1 - self.y)

    @property
    def cox_snell(self) -> Any:
        """One minus the likelihood ratio against that, to the power 2/n."""
        return 1 - np.exp(2 * (self.loss - self.null_loss))


class OverallMeasure(NamedTuple):
    """A measure's label, its formula of the means, its range and its direction."""

    label: str
    formula: Callable[[Means], Any]
    bounds: tuple[float, float] = (-math.inf, 1.0)
    higher_is_better: bool = True


OVERALL_MEASURES = {
    "brier": OverallMeasure("Brier score", lambda m: m.squared, UNIT, False),
    "scaled_brier": OverallMeasure(
        "scaled Brier score", lambda m: 1 - m.squared / (m.y * (1 - m.y))
    ),
    "log_loss": OverallMeasure("log loss", lambda m: m.loss, (0.0, math.inf), False),
    "mcfadden_r2": OverallMeasure("McFadden R²", lambda m: 1 - m.loss / m.null_loss),
    "cox_snell_r2": OverallMeasure("Cox-Snell R²", lambda m: m.cox_snell),
    "nagelkerke_r2": OverallMeasure(
        "Nagelkerke R²", lambda m: m.cox_snell / (1 - np.exp(-2 * m.null_loss))
    ),
    "discrimination_slope": OverallMeasure(
        "discrimination slope", lambda m: m.yp / m.y - (m.p - m.yp) / (1 - m.y), (-1.0, 1.0)
    ),
    "mean_absolute_error": OverallMeasure("mean absolute error", lambda m: m.absolute, UNIT, False),
    "oe_ratio": OverallMeasure("O:E ratio", lambda m: m.y / m.p, (0.0, math.inf)),
}
_STEP = 1e-30


@dataclass(frozen=True, eq=False)
class OverallMeasures:
    """The measures of one sample."""

    outcomes: Outcomes

    @cached
    def means(self) -> Means:
        """The means. The loss is infinite where a risk of 0 or 1 proved wrong."""
        outcomes = self.outcomes
        masses = outcomes.events, outcomes.others
        totals = (
            sum(
                mass @ np.where(mass > 0, x, 0)
                for mass, x in zip(masses, self._terms(name), strict=True)
            )
            for name in Means._fields
        )
        return Means(*(np.float64(total) / outcomes.total for total in totals))

    def value(self, name: str) -> float:
        """One of `OVERALL_MEASURES`."""
        with np.errstate(all="ignore"):
            return float(OVERALL_MEASURES[name].formula(self.means))

    def gradients(self, name: str) -> Floats:
        """Its derivatives by the events and by the non-events at each risk (2 × risks)."""
        gradients = np.zeros((2, len(self.outcomes.risk)))
        for part, mean in self.means._asdict().items():
            # An imaginary step gives a formula's derivative without the rounding of a difference.
            moved = self.means._replace(**{part: mean + _STEP * 1j})
            if derivative := np.imag(OVERALL_MEASURES[name].formula(moved)) / _STEP:
                terms = np.array(self._terms(part))
                gradients += derivative * np.where(np.isfinite(terms), terms - mean, 0)
        return gradients / self.outcomes.total

    def _terms(self, part: str) -> tuple[Floats, Floats]:
        """The terms of one of the means, for an event and for a non-event at each risk."""
        p = self.outcomes.risk
        terms: dict[str, Callable[[], tuple[Floats, Floats]]] = {
            "y": lambda: (np.ones_like(p), 0 * p),
            "p": lambda: (p, p),
            "yp": lambda: (p, 0 * p),
            "squared": lambda: ((1 - p) ** 2, p**2),
            "absolute": lambda: (1 - p, p),
            "loss": lambda: (-np.log(p), -np.log1p(-p)),
        }
        with np.errstate(divide="ignore"):
            return terms[part]()
