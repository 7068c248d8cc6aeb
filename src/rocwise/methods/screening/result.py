"""The figures of every feature."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from ...core.caching import cached
from ...core.distributions import critical_value
from ...core.errors import InputError, unknown_column
from ...core.estimate import Estimate
from ...core.multiplicity import benjamini_hochberg
from ...core.options import Options
from ...core.sample import Sample
from ...core.scores import sort_keys
from ...kernels.arrays import Array, Bools, Floats, Ints
from ...view.content import Table, View
from ..curves.result import Curve
from ..result import Charts, Result
from . import inference, wording
from .features import Features
from .permutation_test import Chance, permuted_maxima
from .rank_sums import FeatureRankSums, count


@dataclass(frozen=True, eq=False, repr=False)
class Screen(Result):
    """What [`screen`][rocwise.screen] returns. Its arrays are in the order of the columns.

    Its charts are `"volcano"`, `"top"`, `"curves"` and, after a permutation test, `"chance"`. Its
    frame has a row for each feature, from the highest AUC.

    Attributes:
        sample: The rows and their classes. Its score is a placeholder.
        specificity: The range of the partial areas.
        skipped: The columns that number the rows, and are no features.
    """

    sample: Sample
    _features: Features
    options: Options
    direction: str
    specificity: tuple[float, float]
    test: str
    permute: bool
    skipped: tuple[str, ...] = ()

    @property
    def names(self) -> tuple[str, ...]:
        """The features' names."""
        return self._features.names

    @cached
    def auc(self) -> Floats:
        """Each AUC, in the feature's direction. NaN where a class has no value."""
        sums = self._sums
        wins = np.where(self._lower, 2 * sums.m * sums.n - sums.twice_wins, sums.twice_wins)
        return sums._replace(twice_wins=wins).auc()

    @cached
    def se(self) -> Floats:
        """DeLong's standard errors."""
        return np.sqrt(self._sums.variance())

    @cached
    def low(self) -> Floats:
        """The lower limits, which do not allow for the number of features."""
        return self._limit(-critical_value(self.options.level))

    @cached
    def high(self) -> Floats:
        """The upper limits."""
        return self._limit(critical_value(self.options.level))

    @cached
    def partial_auc(self) -> Floats:
        """The raw areas over the range `specificity`, which are at most its width."""
        area = np.where(self._lower, self._sums.partial_lower, self._sums.partial_higher)
        start, end = 1 - self.specificity[1], 1 - self.specificity[0]
        return np.where(np.isnan(self.auc), np.nan, np.minimum(area, end - start))

    @cached
    def p(self) -> Floats:
        """The two-sided Mann-Whitney p-values, whatever the direction."""
        p = inference.normal_p(self._sums, continuity=self.test != "uncorrected")
        p[self.exact] = inference.exact_p(self._features, self._sums, self.exact)
        return p

    @cached
    def exact(self) -> Bools:
        """Which p-values are exact."""
        return inference.is_small(self._sums) & (self.test == "auto")

    @cached
    def q(self) -> Floats:
        """Benjamini and Hochberg's q: the false discovery rate at which a feature is first kept."""
        return benjamini_hochberg(self.p)

    @cached
    def directions(self) -> Array:
        """For each feature, whether `"higher"` or `"lower"` values point to the condition."""
        return np.where(self._lower, "lower", "higher")

    @cached
    def n_positive(self) -> Ints:
        """How many samples with the condition have a value of each feature."""
        return self._sums.m.astype(np.int64)

    @cached
    def n_negative(self) -> Ints:
        """How many samples without it do."""
        return self._sums.n.astype(np.int64)

    @property
    def n_dropped(self) -> int:
        """The number of samples left out of every feature."""
        return self.sample.rows.n_dropped

    @cached
    def ranking(self) -> Ints:
        """The features' positions, from the highest AUC to the lowest."""
        return np.argsort(-self.auc, kind="stable")

    @cached
    def chance(self) -> Chance | None:
        """The permutation test, if it was asked for."""
        if not self.permute:
            return None
        maxima = permuted_maxima(self._features, self.sample.positive, self.direction, self.options)
        return Chance(self.auc, maxima, self.options)

    def estimate(self, feature: str | int) -> Estimate:
        """One feature's AUC with its interval, by its name or its position."""
        place = self._place(feature)
        value, low, high, se = (each[place] for each in (self.auc, self.low, self.high, self.se))
        return Estimate(value, low, high, se, self.options.level, self.options.interval)

    def curve(self, feature: str | int) -> Curve:
        """One feature's curve, by its name or its position, as [`roc`][rocwise.roc] gives it."""
        place = self._place(feature)
        column = self._features.column(place)
        key, scale = sort_keys(column, str(self.directions[place]))
        sample = replace(self.sample, key=key, scale=scale, name=self.names[place])
        if column.missing is not None:
            sample = sample.where(~column.missing, f"missing feature {sample.name!r}")
        return Curve(sample, Options(self.options.level, self.options.interval))

    def view(self) -> View:
        return wording.view(self)

    def frame(self) -> Table:
        return wording.ranked_table(self, self.ranking)

    def charts(self) -> Charts:
        return {**wording.charts(self), **(self.chance.charts() if self.chance else {})}

    def _notes(self) -> Iterator[str]:
        yield from wording.notes(self)

    @cached
    def _sums(self) -> FeatureRankSums:
        low, high = self.specificity
        return count(self._features, self.sample.positive, 1 - high, 1 - low)

    @cached
    def _lower(self) -> Bools:
        if self.direction == "either":
            return self._sums.auc() < 0.5
        return np.full(len(self.names), self.direction == "lower")

    def _limit(self, deviate: float) -> Floats:
        if self.options.interval == "delong":
            return np.clip(self.auc + deviate * self.se, 0, 1)
        return inference.score_limit(self.auc, self.se**2, self._sums.m, self._sums.n, deviate)

    def _place(self, feature: str | int) -> int:
        total = len(self.names)
        if isinstance(feature, Integral):
            if not 0 <= feature < total:
                raise InputError(f"There is no feature {feature}. Positions run to {total - 1:,}.")
            return int(feature)
        if not (found := self.names.count(feature)):
            raise unknown_column(str(feature), self.names)
        if found > 1:
            raise InputError(
                f"{found} features are named {feature!r}. Give one's position instead."
            )
        return self.names.index(feature)
