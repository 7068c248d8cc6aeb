"""The sampling error of empirical AUCs, where the scores are normal in each class."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.binormal import Binormal, bivariate_normal_cdf, normal_density
from ...core.caching import cached
from ...kernels.arrays import Floats

_MAIN, _REST = np.linspace(-7, 7, 281), np.linspace(-5, 5, 21)
_GRID = np.outer(*(normal_density(axis) / normal_density(axis).sum() for axis in (_MAIN, _REST)))


class VarianceComponents(NamedTuple):
    """The parts of a variance that are due to a positive, to a negative, and to their pairing."""

    positive: float
    negative: float
    pair: float = 0.0

    @classmethod
    def shared(
        cls, first: Binormal, second: Binormal, correlations: tuple[float, float] = (1.0, 1.0)
    ) -> "VarianceComponents":
        """The covariance of two AUCs, from their scores' correlation in each class."""
        scale = math.hypot(1, first.b) * math.hypot(1, second.b)
        by_positive, by_negative = np.array(correlations) * (1, first.b * second.b) / scale
        positive, negative, both = (
            bivariate_normal_cdf(first.deviate, second.deviate, min(rho, 1))
            - first.auc * second.auc
            for rho in (by_positive, by_negative, by_positive + by_negative)
        )
        return cls(positive, negative, both - positive - negative)

    @classmethod
    def of_difference(
        cls, first: Binormal, second: Binormal, correlations: tuple[float, float]
    ) -> "VarianceComponents":
        """The variance of the first AUC minus the second."""
        own = np.add(cls.shared(first, first), cls.shared(second, second))
        return cls(*(own - 2 * np.array(cls.shared(first, second, correlations))).tolist())

    def variance(self, m: float, n: float) -> float:
        """The exact variance, or covariance, with m positives and n negatives."""
        return self.positive / m + self.negative / n + self.pair / (m * n)

    def estimated(self, m: float, n: float) -> float:
        """The mean of DeLong's estimate of it, which counts the pairing twice."""
        return self.variance(m, n) + self.pair / (m * n)


@dataclass(frozen=True, eq=False)
class VarianceMoments:
    """The moments of DeLong's variance estimate, of an AUC or of the first minus the second.

    They are worked out from that variance's influence function, on a grid of each class's scores.
    """

    curves: Sequence[Binormal]
    correlations: tuple[float, float] = (1.0, 1.0)

    def moments(self, m: float, n: float) -> tuple[float, float]:
        """The variance's own variance, and its covariance with the estimate."""
        variance = covariance = 0.0
        for (placement, cross), size, other in zip(self._parts, (m, n), (n, m), strict=True):
            influence = placement**2 / size + 2 * cross / other
            influence -= np.sum(_GRID * influence)
            variance += float(np.sum(_GRID * influence**2)) / size
            covariance += float(np.sum(_GRID * influence * placement)) / size
        return variance, covariance

    @cached
    def _parts(self) -> list[tuple[Floats, Floats]]:
        """For each class: a row's placement, and its pull on the other class's squared ones."""
        parts = []
        for kind in (0, 1):
            cross = np.zeros(_GRID.shape)
            for score, (sign, cutoff) in enumerate(
                zip((1, -1), self._cutoffs(kind, 0), strict=False)
            ):
                others = np.sum(_GRID * self._placements(1 - kind, score), axis=1)
                cross += sign * np.interp(cutoff, _MAIN, others / 2 - np.cumsum(others))
            parts.append((self._placements(kind, 0), cross))
        return parts

    def _cutoffs(self, kind: int, main: int) -> list[Floats]:
        """For each score, the deviate past which a row of the other class is ranked rightly.

        The grid's first axis is the deviate of the score `main`.
        """
        correlation = self.correlations[kind]
        partner = correlation * _MAIN[:, None] + math.sqrt(1 - correlation**2) * _REST
        own = np.broadcast_to(_MAIN[:, None], _GRID.shape)
        pairs = zip(self.curves, (partner, own) if main else (own, partner), strict=False)
        return [-(a + b * z) if kind else -(a + z) / b for (a, b), z in pairs]

    def _placements(self, kind: int, main: int) -> Floats:
        from scipy.special import ndtr

        first, *second = (ndtr(-cutoff) for cutoff in self._cutoffs(kind, main))
        found: Floats = first - sum(second)
        return found - float(np.sum(_GRID * found))
