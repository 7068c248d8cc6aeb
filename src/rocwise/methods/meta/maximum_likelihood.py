"""The maximum of a bivariate likelihood, and the simpler model where that is on the boundary."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from ...core.caching import Record
from ...kernels.arrays import Floats
from .likelihoods import Likelihood, NormalLikelihood

# Studies beyond the number of terms that it takes to estimate a correlation.
FEWEST_FOR_CORRELATION = 4
_STEP = 1e-5
_NO_SPREAD = 1e-3
# A logit or its error this large means that the likelihood goes on rising for ever.
_UNBOUNDED = 50.0


@dataclass(frozen=True, eq=False)
class BivariateFit(Record):
    """A maximum of the likelihood.

    Attributes:
        coefficients: For the logit of sensitivity, then of specificity (2 × terms).
        root: The entries 11, 22 and 21 of the between-study covariance's Cholesky factor. Without
            a correlation the last is left out.
        covariance: Of the coefficients, row by row, and then `root`.
        simplified: Why there is no correlation: `"few studies"`, `"boundary"` or `"no maximum"`.
    """

    coefficients: Floats
    root: Floats
    covariance: Floats
    log_likelihood: float
    simplified: str | None = None

    @property
    def between(self) -> Floats:
        """The between-study covariance matrix of the two logits."""
        first, second, shared = (*self.root, 0.0)[:3]
        factor: Floats = np.array([[first, 0], [shared, second]])
        return factor @ factor.T

    def at(self, row: Floats) -> tuple[Floats, Floats]:
        """The two logits at a row of the design, and their covariance matrix."""
        weights, count = np.kron(np.eye(2), row), self.coefficients.size
        return self.coefficients @ row, weights @ self.covariance[:count, :count] @ weights.T


def fit(likelihood: Likelihood, design: Floats) -> BivariateFit | None:
    """The full model, or else one without the correlation, as Takwoingi et al. (2017) advise."""
    why = "few studies"
    if has_room_for_correlation(design):
        full = maximum(likelihood, design, correlated=True)
        if full is not None and full.root[:2].all():
            return full
        why = "no maximum" if full is None else "boundary"
    simpler = maximum(likelihood, design, correlated=False)
    return None if simpler is None else replace(simpler, simplified=why)


def has_room_for_correlation(design: Floats) -> bool:
    """True with `FEWEST_FOR_CORRELATION` or more studies beyond the terms of the design."""
    return bool(len(design) - design.shape[1] >= FEWEST_FOR_CORRELATION)


def maximum(likelihood: Likelihood, design: Floats, *, correlated: bool) -> BivariateFit | None:
    """The maximum, which may be on the boundary, or None where none was reached."""
    from scipy.optimize import minimize

    @lru_cache(maxsize=4)
    def loss(*point: float) -> tuple[float, Floats, Floats]:
        return _loss(likelihood, design, np.array(point))

    with np.errstate(all="ignore"):
        point = minimize(  # type: ignore[call-overload]
            lambda x: loss(*x)[0],
            _start(likelihood.logits, design, correlated),
            jac=lambda x: loss(*x)[1],
            hess=lambda x: loss(*x)[2],
            method="trust-exact",
            tol=1e-7,
            options={"maxiter": 100},
        ).x
        value, gradient, hessian = loss(*point)
    # The optimiser's own verdict is not used: it also fails at a maximum that rounding blurs.
    if not (np.isfinite(value) and np.linalg.eigvalsh(hessian)[0] > 0):
        return None
    covariance, count = np.linalg.inv(hessian).astype(np.float64), 2 * design.shape[1]
    largest = max(np.abs(point).max(), np.sqrt(covariance.diagonal()[:count].max()))
    if gradient @ covariance @ gradient > 1e-7 or largest > _UNBOUNDED:
        return None
    if isinstance(likelihood, NormalLikelihood):  # generalised least squares, as is usual there
        covariance[:count], covariance[:, :count] = 0, 0
        covariance[:count, :count] = np.linalg.inv(hessian[:count, :count])
    root = point[count:].copy()
    root[:2] *= np.abs(root[:2]) > _NO_SPREAD
    return BivariateFit(point[:count].reshape(2, -1), root, covariance, -value)


def _start(logits: Floats, design: Floats, correlated: bool) -> Floats:
    coefficients = np.linalg.lstsq(design, logits.T)[0]
    residuals = logits.T - design @ coefficients
    root = np.linalg.cholesky(0.8 * residuals.T @ residuals / len(design) + 0.02 * np.eye(2))
    spread = [root[0, 0], root[1, 1], root[1, 0]] if correlated else np.linalg.norm(root, axis=1)
    return np.concatenate([coefficients.T.ravel(), spread])


def _loss(likelihood: Likelihood, design: Floats, point: Floats) -> tuple[float, Floats, Floats]:
    """Minus the log-likelihood, its gradient, and its Hessian by differences of the gradient."""
    size, count = len(point), 2 * design.shape[1]
    batch = point + _STEP * np.concatenate([np.zeros((1, size)), np.eye(size), -np.eye(size)])
    mean = batch[:, :count].reshape(len(batch), 2, -1).swapaxes(0, 1) @ design.T
    first, second, shared = (*batch[:, count:].T, np.zeros(len(batch)))[:3]
    variance = np.array([first**2, second**2 + shared**2])
    terms = likelihood(mean, variance[..., None], (first * shared)[:, None])
    by_variance, by_covariance = terms.by_variance.sum(axis=-1), terms.by_covariance.sum(axis=-1)
    by_root = [
        2 * first * by_variance[0] + shared * by_covariance,
        2 * second * by_variance[1],
        2 * shared * by_variance[1] + first * by_covariance,
    ]
    gradients = -np.column_stack([*(terms.by_mean @ design), *by_root])[:, :size]
    value = -float(terms.value[0].sum())
    if not (np.isfinite(value) and np.isfinite(gradients).all()):
        return np.inf, np.zeros(size), np.eye(size)
    hessian = (gradients[1 : size + 1] - gradients[size + 1 :]) / (2 * _STEP)
    return value, gradients[0], (hessian + hessian.T) / 2
