"""The least-squares regression of one class's scores on the covariates."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...kernels.arrays import Floats

_COLLINEAR = 1e-11
# Residuals this far below the scores' own spread are rounding.
ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class LeastSquaresFit:
    """A fit to rows whose `shares` sum to 1 and stand for `size` rows. NaN if it is not unique."""

    design: Floats
    scores: Floats
    shares: Floats
    size: int

    @cached
    def inverse(self) -> Floats:
        """The inverse of the design's mean cross-products."""
        products = self.design.T @ (self.design * self.shares[:, None])
        if np.isfinite(products).all():
            values, vectors = np.linalg.eigh(products)
            if values[0] > _COLLINEAR * values[-1]:
                return np.asarray((vectors / values) @ vectors.T, float)
        return np.full_like(products, np.nan)

    @cached
    def coefficients(self) -> Floats:
        """The coefficients of the design's columns."""
        return self.inverse @ (self.design.T @ (self.shares * self.scores))

    @cached
    def residuals(self) -> Floats:
        """Each score less its fitted value."""
        return self.scores - self.design @ self.coefficients

    @cached
    def sigma(self) -> float:
        """The residual standard deviation, with the divisor n − p. NaN where the fit is exact."""
        free, squares = self.size - self.design.shape[1], float(self.shares @ self.residuals**2)
        if free <= 0 or not squares > ROUNDING**2 * (self.shares @ self.scores**2):
            return math.nan
        return math.sqrt(squares * self.size / free)

    def leverage(self, row: Floats) -> float:
        """xᵀ·inverse·x: the fitted mean's variance at `row` over that at the rows' centre."""
        return float(row @ self.inverse @ row)

    def derivatives(self, by_coefficients: Floats, by_sigma: float = 0.0) -> Floats:
        """A statistic's derivative by each row's share, from those by coefficients and sigma."""
        squares = self.residuals**2
        of_sigma = self.sigma * squares / (2 * self.shares @ squares)
        found: Floats = self.design @ (self.inverse @ by_coefficients) * self.residuals
        return found + by_sigma * of_sigma
