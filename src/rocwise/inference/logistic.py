"""Logistic regression by Newton's method, for a batch of data sets at once."""

import math
from dataclasses import dataclass

import numpy as np

from ..kernels.arrays import Bools, Floats

# Newton's method converges only linearly under Firth's penalty.
_STEPS, _FIRTH_STEPS = 100, 500
# A variance inflation factor beyond this means that the information is singular.
_SINGULAR = 1e12


@dataclass(frozen=True, eq=False)
class LogisticFits:
    """One fit along each first axis. It is NaN where the likelihood has no single maximum.

    Attributes:
        covariance: The inverse of the information. It is 0 for coefficients that were held fixed.
        likelihood: The log-likelihood, with Firth's penalty if that was used.
    """

    coefficients: Floats
    covariance: Floats
    likelihood: Floats


def fit_logistic(
    terms: Floats,
    events: Floats,
    others: Floats,
    start: Floats,
    *,
    free: Bools | None = None,
    firth: bool = False,
) -> LogisticFits:
    """Maximize the likelihood, halving any step that lowers it.

    Args:
        terms: The design (terms × rows), or one for each fit.
        events: The mass of events in each row, for all fits or for each. `others` is the rest.
        start: Each fit's first coefficients (fits × terms).
        free: Which of those may move. One that is held at 1 is an offset.
        firth: Add half the log-determinant of the information of all the terms (Firth 1993).
    """
    count, width = start.shape
    shapes = start.shape, (count, width, width), count
    fits = LogisticFits(*(np.full(shape, np.nan) for shape in shapes))
    at, step, best = start.astype(float), np.zeros(start.shape), np.full(count, -np.inf)
    active = np.arange(count)
    with np.errstate(all="ignore"):
        for _ in range(_FIRTH_STEPS if firth else _STEPS):
            if not len(active):
                break
            trial = at[active] + step[active]
            likelihood, score, information, curvature = _derivatives(
                terms[active] if terms.ndim == 3 else terms,
                events[active] if events.ndim == 2 else events,
                others[active] if others.ndim == 2 else others,
                trial,
                firth=firth,
                unconstrained=free is None,
            )
            moving = None if free is None else free[active]
            newton = (_inverse(curvature, moving) @ score[..., None])[..., 0]
            size = np.max(np.abs(newton) / (1 + np.abs(trial)), axis=1)
            better = likelihood >= best[active] - 1e-12 * np.abs(best[active])
            step[active[~better]] /= 2
            taken = active[better]
            at[taken], best[taken] = trial[better], likelihood[better]
            step[taken] = (newton / np.maximum(size / 10, 1)[:, None])[better]
            if (done := better & (size < 1e-9)).any():
                fits.coefficients[active[done]] = (trial + newton)[done]
                fits.covariance[active[done]] = _inverse(information, moving)[done]
                fits.likelihood[active[done]] = likelihood[done]
            failed = np.where(better, np.isnan(size), np.isinf(best[active]))
            active = active[~(done | failed)]
    return fits


def _derivatives(
    terms: Floats, events: Floats, others: Floats, at: Floats, *, firth: bool, unconstrained: bool
) -> tuple[Floats, Floats, Floats, Floats]:
    """The log-likelihood, its gradient, the information, and the matrix of Newton's step."""

    def products(weights: Floats) -> Floats:
        return (terms * weights[:, None]) @ terms.swapaxes(-1, -2)

    logit = at @ terms if terms.ndim == 2 else (at[:, None] @ terms)[:, 0]
    mass, distance, high = events + others, np.abs(logit), logit > 0
    tail = np.exp(-distance)
    # Everything is written in the smaller of the two probabilities, which loses no digits.
    smaller, wrong = tail / (1 + tail), np.where(high, others, events)
    variance, misses = smaller * (1 - smaller), np.vecdot(wrong, distance)
    likelihood = -misses - np.vecdot(mass, np.log1p(tail))
    residual = mass * smaller - wrong
    information = curvature = products(mass * variance)
    if firth:
        leverage = mass * variance * np.sum(terms * (_inverse(information) @ terms), axis=-2)
        likelihood += np.linalg.slogdet(information)[1] / 2
        residual += leverage * (smaller - 0.5)
        curvature = products((mass + leverage) * variance)
    score = (terms @ np.where(high, residual, -residual)[..., None])[..., 0]
    if unconstrained and not firth:  # a fit that puts no row on the wrong side has no maximum
        score[(misses == 0) & (likelihood > -0.999 * math.log(2) * mass.sum(axis=-1))] = np.nan
    return likelihood, score, information, curvature


def _inverse(matrices: Floats, free: Bools | None = None) -> Floats:
    """The inverse of each matrix's free part, with 0 elsewhere. NaN where that is singular."""
    identity = np.eye(matrices.shape[-1])
    both = True if free is None else free[:, :, None] & free[:, None]
    matrices = np.where(both, matrices, identity)
    root = np.sqrt(np.diagonal(matrices, axis1=1, axis2=2))
    scale = root[:, :, None] * root[:, None]
    usable = np.all(np.isfinite(scale) & (scale > 0), axis=(1, 2), keepdims=True)
    inverse = np.linalg.inv(np.where(usable, matrices / scale, identity) + 1e-14 * identity)
    usable &= np.abs(inverse).max(axis=(1, 2), keepdims=True) < _SINGULAR
    return np.where(usable, inverse / scale * both, np.nan)
