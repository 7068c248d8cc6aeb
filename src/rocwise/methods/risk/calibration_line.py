"""Cox's (1958) calibration intercept and slope: logistic regressions on the logit of the risk."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...inference.logistic import fit_logistic
from ...kernels.arrays import Bools, Floats
from .outcomes import Outcomes


@dataclass(frozen=True, eq=False)
class LogisticFit:
    """A logistic fit: its coefficients, their model-based covariance, and the fitted risks."""

    terms: Floats
    coefficients: Floats
    covariance: Floats
    fitted: Floats


@dataclass(frozen=True, eq=False)
class CalibrationLine:
    """Both regressions. Risks of 0 and 1 have no logit, and take no part."""

    outcomes: Outcomes

    @cached
    def usable(self) -> Bools:
        """The risks that have a logit."""
        return (self.outcomes.risk > 0) & (self.outcomes.risk < 1)

    @cached
    def recalibrated(self) -> Floats:
        """Each risk as the line corrects it, or as it stands where there is no line."""
        risk = self.outcomes.risk.copy()
        if self._free is not None:
            risk[self.usable] = self._free.fitted
        return risk

    def value(self, name: str) -> float:
        """`"intercept"` with the slope held at 1, or `"joint_intercept"` or `"slope"`."""
        fit, term = self._coefficient(name)
        return math.nan if fit is None else float(fit.coefficients[term])

    def model_se(self, name: str) -> float:
        """The model-based standard error, from the inverse of the information."""
        fit, term = self._coefficient(name)
        return math.nan if fit is None else math.sqrt(fit.covariance[term, term])

    def gradients(self, name: str) -> Floats:
        """The derivatives by the events and by the non-events at each risk (2 × risks)."""
        fit, term = self._coefficient(name)
        assert fit is not None
        gradients = np.zeros((2, len(self.usable)))
        gradients[:, self.usable] = fit.covariance[term] @ fit.terms * [1 - fit.fitted, -fit.fitted]
        return gradients

    def _coefficient(self, name: str) -> tuple[LogisticFit | None, int]:
        return (self._offset, 0) if name == "intercept" else (self._free, int(name == "slope"))

    @cached
    def _data(self) -> tuple[Floats, Floats, Floats]:
        outcomes = self.outcomes
        risk, events, others = (
            x[self.usable] for x in (outcomes.risk, outcomes.events, outcomes.others)
        )
        return np.log(risk) - np.log1p(-risk), events, others

    @cached
    def _offset(self) -> LogisticFit | None:
        _, events, others = self._data
        if not (events.any() and others.any()):
            return None
        return self._fit([0.0, 1.0], np.array([[True, False]]))

    @cached
    def _free(self) -> LogisticFit | None:
        logit, events, others = self._data
        event, other = logit[events > 0], logit[others > 0]
        if not (len(event) and len(other) and event[0] < other[-1] and other[0] < event[-1]):
            return None  # without overlap the likelihood has no maximum
        return self._fit([math.log(events.sum() / others.sum()), 0.0])

    def _fit(self, start: list[float], free: Bools | None = None) -> LogisticFit | None:
        logit, events, others = self._data
        terms = np.array([np.ones(len(logit)), logit])
        fits = fit_logistic(terms, events, others, np.array([start]), free=free)
        if np.isnan(coefficients := fits.coefficients[0]).any():
            return None
        fitted = np.exp(-np.logaddexp(0, -coefficients @ terms))
        return LogisticFit(terms, coefficients, fits.covariance[0], fitted)
