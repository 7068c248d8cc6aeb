"""Means of the AUCs between classes, each with its influence values and its interval."""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ...core.caching import cached
from ...core.columns import Column
from ...core.influence import Influence
from ...core.labels import Labels
from ...core.options import Options
from ...core.origin import Origin
from ...core.pivots import UNIT, Pivot
from ...core.resampling import Resampler
from ...core.rows import Rows
from ...core.sample import Sample
from ...core.score_intervals import auc_score_interval
from ...core.scores import sort_keys
from ...core.statistic import Statistic
from ...kernels.arrays import Array, Floats
from ...kernels.ordering import areas
from .pairwise_aucs import PairwiseAucs

_STEP = 1e-30


@dataclass(frozen=True)
class AucAverage:
    """A weighted mean of `PairwiseAucs.areas`.

    Attributes:
        weigh: The weight of [i, j], up to a factor, from the shares of class i (a column) and of
            class j (a row). It must take complex shares, by which it is differentiated.
        by_prevalence: Whether the weights depend on the shares.
    """

    label: str
    weigh: Callable[[Array, Array], Array]
    by_prevalence: bool = True

    def weights(self, ranking: PairwiseAucs, mass: Floats | None, *steps: complex) -> Array:
        """The weights for rows of these masses. They sum to 1 over the classes that have rows."""
        totals, present = ranking.totals(mass), ranking.present
        shares, (own, other) = totals / totals.sum(), steps or (0, 0)
        counted = np.outer(present, present) & ~np.eye(len(totals), dtype=bool)
        with np.errstate(divide="ignore", invalid="ignore"):
            weights = np.where(counted, self.weigh(shares[:, None] + own, shares + other), 0)
            scaled: Array = weights / weights.real.sum()
        return scaled

    def value(self, ranking: PairwiseAucs, pairs: Floats, mass: Floats | None) -> float:
        """The mean of the areas `pairs`, which rows of these masses gave."""
        weights = self.weights(ranking, mass)
        # As a shortfall, so that areas of exactly 1 have a mean of exactly 1.
        return max(1 - float(np.sum(weights * (1 - pairs), where=weights != 0)), 0.0)

    def influence(self, ranking: PairwiseAucs) -> Influence:
        """A row moves the areas of its class, and where shares matter, the weights too."""
        mass = ranking.rows.mass
        values = ranking.influence(self.weights(ranking, mass))
        if self.by_prevalence:
            gaps = np.nan_to_num(ranking.areas) - self.value(ranking, ranking.areas, mass)
            # A complex step gives a derivative without the cancellation of a difference.
            as_own = np.sum(self.weights(ranking, mass, _STEP * 1j, 0).imag * gaps, axis=1)
            as_other = np.sum(self.weights(ranking, mass, 0, _STEP * 1j).imag * gaps, axis=0)
            by_share, totals = (as_own + as_other) / _STEP, ranking.totals(mass)
            values += (by_share - np.average(by_share, weights=totals))[
                ranking.place
            ] / totals.sum()
        return Influence(ranking.rows, values, ranking.strata)


HAND_TILL = AucAverage("Hand and Till's AUC", lambda own, other: np.ones(1), False)
ORDERED = AucAverage("mean pairwise AUC", lambda own, other: np.tri(len(own)), False)
WEIGHTED_PAIRS = AucAverage("weighted pairwise AUC", lambda own, other: own + other)
MACRO = AucAverage("macro AUC", lambda own, other: other / (1 - own))
WEIGHTED = AucAverage("weighted AUC", lambda own, other: own * other / (1 - own))


def mean_statistic(ranking: PairwiseAucs, mean: AucAverage, options: Options) -> Statistic:
    """One mean over the classes."""
    value = mean.value(ranking, ranking.areas, ranking.rows.mass)
    influence = cache(lambda: mean.influence(ranking))
    weights = mean.weights(ranking, ranking.rows.mass)

    def of_masses(masses: Floats) -> Floats:
        return np.array([mean.value(ranking, ranking.areas_under(x), x) for x in masses])

    return Statistic(
        label=mean.label,
        value=value,
        options=options,
        rows=ranking.rows,
        bounds=UNIT,
        own=cache(lambda: _score(ranking, value, influence(), weights)),
        influence=influence,
        replicates=lambda resampler: resampler.run(of_masses),
        classes=None if mean.by_prevalence else ranking.strata,
        order=lambda: (*ranking.levels, ranking.strata),
    )


def cells(ranking: PairwiseAucs) -> Sample:
    """Every score of every row as a row of its own, which is positive for the row's class."""
    count, direction = len(ranking.keys), ranking.scales[0].direction
    scores = [scale.scores(key) for key, scale in zip(ranking.keys, ranking.scales, strict=True)]
    key, scale = sort_keys(Column("scores", np.concatenate(scores)), direction, copy=False)
    positive = (ranking.place == np.arange(count)[:, None]).ravel()
    mass = None if ranking.rows.mass is None else np.tile(ranking.rows.mass, count)
    rows = Rows(Origin(ranking.rows.origin.source, "cells", positive), None, {}, weights=mass)
    return Sample(rows, positive, key, scale, Labels((True,), (False,)))


@dataclass(frozen=True, eq=False)
class MicroAverage:
    """The AUC of all cells pooled. A row's cells move together, so their influence is summed."""

    ranking: PairwiseAucs
    options: Options

    @cached
    def statistic(self) -> Statistic:
        """The figure."""
        value, ranking = cells(self.ranking).auc, self.ranking
        weights = WEIGHTED.weights(ranking, ranking.rows.mass)
        return Statistic(
            label="micro AUC",
            value=value,
            options=self.options,
            rows=ranking.rows,
            bounds=UNIT,
            own=lambda: _score(ranking, value, self._influence, weights),
            influence=lambda: self._influence,
            replicates=self._replicates,
            order=lambda: (*cells(ranking).level.reshape(len(weights), -1), ranking.strata),
        )

    @cached
    def _influence(self) -> Influence:
        of_cells, rows = cells(self.ranking).auc_influence(), self.ranking.rows
        values = of_cells.values.reshape(-1, rows.size).sum(axis=0)
        return replace(of_cells, rows=rows, values=values, strata=None)

    def _replicates(self, resampler: Resampler) -> Floats:
        pooled, count = cells(self.ranking), len(self.ranking.keys)
        size = len(pooled.tally.keys)
        bins = pooled.level + size * ~pooled.positive

        def of_masses(masses: Floats) -> Floats:
            sums = np.array([np.bincount(bins, np.tile(x, count), 2 * size) for x in masses], float)
            return areas(sums[:, :size], sums[:, size:], large=False)

        return resampler.run(of_masses)


def _score(ranking: PairwiseAucs, value: float, influence: Influence, weights: Floats) -> Pivot:
    """The AUC's score interval, for the two classes that would be as precise as all of these.

    A row enters once by its own class's score and once by each other's. Scores that sum to 1 have
    a correlation of −1/(K − 1), so of two classes the interval is exactly that of `roc`.
    """
    if math.isnan(value):
        return auc_score_interval(value, math.nan, 0, 0)
    present, own, other = ranking.present, weights.sum(axis=1), weights.sum(axis=0)
    if len(ranking.keys) == 1:
        exposure = own**2 + other**2
    else:
        exposure = own**2 + np.sum(weights**2, axis=0) + 2 * own * other / (present.sum() - 1)
    terms = exposure[present] / ranking.effective_sizes[present]
    larger = max(terms.max(), terms.sum() / 2)
    return auc_score_interval(value, influence.variance(), 1 / larger, 1 / (terms.sum() - larger))
