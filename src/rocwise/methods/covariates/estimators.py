"""Estimators of the curve: by strata, or by regression with normal or empirical residuals."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.binormal import CURVE_GRID, Binormal, normal_density
from ...core.caching import Record, cached
from ...core.sample import Sample
from ...kernels.arrays import Array, Floats, Ints
from ...kernels.ordering import cumulative_totals
from ..curves.geometry import height
from .design_matrix import ModelTerms
from .placements import Placements, Span, StratumRanks
from .regression import ROUNDING, LeastSquaresFit

Pair = tuple[Any, Any]


@dataclass(frozen=True, eq=False)
class CovariateSample(Record):
    """Scored rows with their covariates. Each pair holds the positives and then the negatives."""

    sample: Sample
    terms: ModelTerms

    def where(self, keep: Array, reason: str | None = None) -> "CovariateSample":
        """The rows marked in `keep`. With a `reason`, the others are counted as left out."""
        return CovariateSample(self.sample.where(keep, reason), self.terms.where(keep))

    def split(self, values: Array) -> Pair:
        """Each class's part of an array of all rows."""
        return values[self.sample.positive], values[~self.sample.positive]

    @cached
    def scores(self) -> Pair:
        """The scores about their mean, negated where lower ones point to the condition."""
        scores = self.sample.score.astype(float)
        sign = 1 if self.sample.scale.direction == "higher" else -1
        return self.split(sign * (scores - scores.mean()))

    @cached
    def designs(self) -> Pair:
        """The regression's design."""
        return self.split(self.terms.matrix)

    @cached
    def cells(self) -> tuple[Pair, Ints]:
        """The rows' cells by stratum and level, and each cell's stratum."""
        levels = len(self.sample.tally.keys)
        cells, cell = np.unique(self.terms.pattern * levels + self.sample.level, False, True)
        return self.split(cell), cells // levels


@dataclass(frozen=True, eq=False)
class Estimator(ABC):
    """A curve under one set of masses: the rows' own, or a resample's.

    Attributes:
        at: The design's row for a curve at stated covariates; None for the adjusted curve.
    """

    study: CovariateSample
    masses: Floats
    at: Floats | None = None

    @cached
    def shares(self) -> Pair:
        """Each row's share of its class."""
        positives, negatives = self.study.split(self.masses)
        return positives / positives.sum(), negatives / negatives.sum()

    @cached
    def positives(self) -> LeastSquaresFit:
        """The regression among the positives."""
        return self._fit(0, self.study.sample.n_positive)

    @cached
    def negatives(self) -> LeastSquaresFit:
        """The regression among the negatives."""
        return self._fit(1, self.study.sample.n_negative)

    def _fit(self, side: int, size: int) -> LeastSquaresFit:
        study = self.study
        return LeastSquaresFit(study.designs[side], study.scores[side], self.shares[side], size)

    @property
    def tied_share(self) -> float:
        """The share of pairs that tie at one score, where that is over a half; otherwise 0."""
        return 0.0

    @property
    def comparable_share(self) -> float:
        """The share of the negatives that a positive is ranked among, as a harmonic mean."""
        return 1.0

    def adjusted_scores(self) -> Pair:
        """The scores less what the covariates explain."""
        fitted = self.study.designs[0] @ self.negatives.coefficients
        own = self.study.scores[0] - fitted if self.at is None else self.positives.residuals
        return own, self.negatives.residuals

    @abstractmethod
    def area(self, span: Span) -> float:
        """The area between two false-positive rates."""

    @abstractmethod
    def derivatives(self, span: Span) -> Pair:
        """That area's derivatives by each row's share, up to a constant in each class."""

    @abstractmethod
    def points(self) -> Pair:
        """False-positive rates and sensitivities that draw the curve."""

    def heights(self, fpr: Floats) -> Floats:
        """The sensitivity at each false-positive rate."""
        return height(*self.points(), fpr)


class _ByPlacements(Estimator):
    @property
    @abstractmethod
    def placements(self) -> Placements: ...

    def area(self, span: Span) -> float:
        return self.placements.area(span)

    def points(self) -> Pair:
        return self.placements.points()


class StratifiedEstimator(_ByPlacements):
    """Each positive is ranked among the negatives of its own stratum."""

    @cached
    def ranking(self) -> StratumRanks:
        cells, strata = self.study.cells
        return StratumRanks(cells, self.shares, strata)

    @property
    def placements(self) -> Placements:
        return self.ranking.placements

    @property
    def tied_share(self) -> float:
        return self.ranking.tied_share

    @property
    def comparable_share(self) -> float:
        return float(1 / (self.placements.shares @ (1 / self.ranking.totals)))

    def adjusted_scores(self) -> Pair:
        return self.ranking.mid_ranks(0), self.ranking.mid_ranks(1)

    def derivatives(self, span: Span) -> Pair:
        return self.placements.contributions(span)[0], self.ranking.by_negatives(span)


class NormalResiduals(_ByPlacements):
    """Each positive is placed in the normal distribution that the negatives' regression gives."""

    @cached
    def deviates(self) -> Floats:
        found: Floats = self.adjusted_scores()[0] / self.negatives.sigma
        return found

    @property
    def placements(self) -> Placements:
        from scipy.special import ndtr

        tails = ndtr(-self.deviates)
        return Placements(tails, tails, self.shares[0])

    def derivatives(self, span: Span) -> Pair:
        areas, by_low, by_high = self.placements.contributions(span)
        density = normal_density(self.deviates)
        by_mean = self.shares[0] * (by_low + by_high) * density / self.negatives.sigma
        return areas, self.negatives.derivatives(
            by_mean @ self.study.designs[0], by_mean @ self.deviates
        )


class EmpiricalResiduals(_ByPlacements):
    """Each positive is ranked among the negatives' residuals."""

    @cached
    def residuals(self) -> Pair:
        """The scores less the negatives' fitted mean: at their own covariates, or moved to `at`."""
        study, baseline = self.study, self.negatives.coefficients
        if self.at is None:
            return study.scores[0] - study.designs[0] @ baseline, self.negatives.residuals
        gap = self.at @ (self.positives.coefficients - baseline)
        return self.positives.residuals + gap, self.negatives.residuals

    @cached
    def ranking(self) -> StratumRanks:
        values = -np.concatenate(self.residuals)
        order, cell = np.argsort(values), np.zeros(len(values), np.int64)
        # Equal residuals must tie, however the regression rounded them.
        cell[order[1:]] = np.cumsum(np.diff(values[order]) > ROUNDING * self.negatives.sigma)
        m = len(self.residuals[0])
        return StratumRanks((cell[:m], cell[m:]), self.shares, np.zeros(cell.max() + 1, np.int64))

    @property
    def placements(self) -> Placements:
        return self.ranking.placements

    @property
    def tied_share(self) -> float:
        return self.ranking.tied_share

    def area(self, span: Span) -> float:
        fitted = np.isfinite(self.negatives.sigma + self.residuals[0][0])
        return super().area(span) if fitted else np.nan

    def derivatives(self, span: Span) -> Pair:
        areas, by_low, by_high = self.placements.contributions(span)
        rise, fall = self._slopes(-self.shares[0] * (by_low + by_high))
        positives, negatives = self.study.designs
        moved = rise @ positives if self.at is None else rise.sum() * self.at
        if self.at is not None:
            areas = areas + self.positives.derivatives(moved - rise @ positives)
        by_fit = self.negatives.derivatives(fall @ negatives - moved)
        return areas, self.ranking.by_negatives(span) + by_fit

    def _slopes(self, weights: Floats) -> Pair:
        """The area's derivative by each positive's residual, and minus that by each negative's.

        The area moves in steps, so its slope is taken over a window, which narrows as rows grow.
        """
        (positives, negatives), shares = self.residuals, self.shares[1]
        half_width = 2 * (shares @ np.abs(negatives)) * self.negatives.size**-0.25
        rise = weights * _mass_within(half_width, positives, negatives, shares)
        fall = shares * _mass_within(half_width, negatives, positives, weights)
        return rise / (2 * half_width), fall / (2 * half_width)


class SpecificBinormal(Estimator):
    """A regression in each class gives two normal distributions at the stated covariates."""

    @cached
    def curve(self) -> Binormal:
        assert self.at is not None
        gap = float(self.at @ (self.positives.coefficients - self.negatives.coefficients))
        return Binormal(gap / self.positives.sigma, self.negatives.sigma / self.positives.sigma)

    def area(self, span: Span) -> float:
        return self.curve.area(*span)

    def derivatives(self, span: Span) -> Pair:
        assert self.at is not None
        by_a, by_b = gradient = self.curve.area_gradient(*span) / self.positives.sigma
        return (
            self.positives.derivatives(by_a * self.at, -float(gradient @ self.curve)),
            self.negatives.derivatives(-by_a * self.at, by_b),
        )

    def points(self) -> Pair:
        return CURVE_GRID, self.heights(CURVE_GRID)

    def heights(self, fpr: Floats) -> Floats:
        return self.curve.height(fpr)


def _mass_within(half_width: float, targets: Floats, values: Floats, masses: Floats) -> Floats:
    order = np.argsort(values)
    totals, ordered = cumulative_totals(masses[order]), values[order]
    first, last = (
        ordered.searchsorted(targets - half_width),
        ordered.searchsorted(targets + half_width),
    )
    return totals[last] - totals[first]
