"""The AUC of each class against each other one, which every mean over classes is made of."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeVar

import numpy as np

from ...core.caching import Record, cached
from ...core.labels import Labels, label_text
from ...core.rows import Rows
from ...core.sample import Sample
from ...core.scores import Scale
from ...kernels.arrays import Array, Bools, Floats, Ints
from ...kernels.jit import LARGE
from ...kernels.ordering import descending, level_of_rows
from ...kernels.threads import in_parallel

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class PairwiseAucs(Record):
    """Rows with their class and their scores' sort keys.

    Attributes:
        place: Each row's class, as its place in `labels`.
        keys: One array for each class, or one alone that serves them all.
    """

    rows: Rows
    place: Ints
    labels: tuple[Any, ...]
    keys: tuple[Array, ...]
    scales: tuple[Scale, ...]

    @classmethod
    def of(
        cls,
        rows: Rows,
        place: Ints,
        labels: tuple[Any, ...],
        keys: tuple[Array, ...],
        scales: tuple[Scale, ...],
    ) -> Self:
        """The same, where the correlation within clusters is that of each row's own score."""
        pairwise = cls(rows, place, labels, keys, scales)
        if not rows.clustered:
            return pairwise
        own = np.empty(rows.size, np.int64)
        for each, members in enumerate(pairwise._members):
            own[members] = pairwise._level(each)[members]
        return replace(pairwise, rows=rows.with_scores(own, place))

    @cached
    def names(self) -> tuple[str, ...]:
        """The labels as text."""
        return tuple(map(label_text, self.labels))

    @cached
    def sizes(self) -> Ints:
        """The number of rows of each class."""
        return self.totals(self.rows.counts).astype(np.int64)

    @cached
    def present(self) -> Bools:
        """Which classes have a row."""
        return self.sizes > 0

    @cached
    def effective_sizes(self) -> Floats:
        """The Kish size of each class."""
        if self.rows.simple:
            return self.sizes.astype(float)
        return np.array([self.rows.effective_size(self.place == c) for c in range(len(self.sizes))])

    @cached
    def strata(self) -> Ints:
        """Each row's class, numbered alike in whatever order the classes were listed."""
        return self.rows.take(self.rows.origin.truth)

    @cached
    def levels(self) -> list[Ints]:
        """For each score, how many distinct values lie above each row's."""
        return self._each(lambda key: level_of_rows(descending(key)), self.keys)

    @cached
    def areas(self) -> Floats:
        """The AUC of class i against class j by the score of i, at [i, j]; NaN without rows."""
        return self.areas_under(self.rows.mass)

    @cached
    def tied_shares(self) -> Floats:
        """For each of `areas`, the share of pairs that tie at one score if over a half; or 0."""
        masses, shares = self.rows.masses, np.zeros((len(self.labels),) * 2)
        totals = np.where(self.present, self.totals(masses), 1)
        for own in np.flatnonzero(self.present).tolist():
            level, members = self._level(own), self._members[own]
            at_level = np.bincount(level[members], masses[members]) / totals[own]
            if at_level.max() > 0.5:
                tied = self.totals(masses * (level == at_level.argmax())) / totals
                shares[own] = at_level.max() * tied
        return np.where(shares > 0.5, shares, 0)

    @cached
    def groups(self) -> list[Bools]:
        """The rows of each class that has any."""
        return [self.place == each for each in np.flatnonzero(self.present)]

    def totals(self, values: Floats | None) -> Floats:
        """Each class's sum of `values`, or for None its number of entries."""
        return np.bincount(self.place, values, len(self.labels)).astype(float)

    def areas_under(self, mass: Floats | None) -> Floats:
        """`areas` where the rows have these masses."""

        def against_each(own: int) -> Floats:
            beaten = self._beaten(own, mass)
            return self.totals(beaten if mass is None else beaten * mass)

        wins = np.array(self._each(against_each, range(len(self.labels))))
        totals = self.totals(mass)
        with np.errstate(invalid="ignore"):
            return np.minimum(wins / np.outer(totals, totals), 1)

    def influence(self, weights: Floats) -> Floats:
        """The derivative of Σ weights·areas by each row's mass, with the weights held fixed."""
        totals = np.where(self.present, self.totals(self.rows.mass), 1)
        per_pair = weights / np.outer(totals, totals)
        wins, used = np.zeros(self.rows.size), np.flatnonzero(weights.any(axis=1))
        for start in range(0, len(used), 8):  # a few at a time, to bound the memory
            for part in self._each(lambda own: self._wins(own, per_pair[own]), used[start:][:8]):
                wins += part
        shares = weights * np.nan_to_num(self.areas)
        centred: Floats = wins - ((shares.sum(axis=0) + shares.sum(axis=1)) / totals)[self.place]
        return centred

    def sample(self, score: int, positive: Sequence[int], name: str) -> Sample:
        """The classes at the places `positive` against all the others, by one of the scores."""
        member = np.isin(np.arange(len(self.labels)), positive)
        sides = (
            tuple(x for x, inside in zip(self.labels, member, strict=True) if inside == side)
            for side in (True, False)
        )
        key, scale = self.keys[score], self.scales[score]
        cases = member[self.place]
        return Sample(self.rows.with_scores(key, cases), cases, key, scale, Labels(*sides), name)

    def where(self, keep: Array) -> Self:
        """The rows marked in `keep`."""
        keys = tuple(key[keep] for key in self.keys)
        return replace(self, rows=self.rows.where(keep), place=self.place[keep], keys=keys)

    def pair(self, first: int, second: int) -> "PairwiseAucs":
        """Two classes alone, with their own scores."""
        keep = (self.place == first) | (self.place == second)
        scores = (first, second) if len(self.keys) > 1 else (0,)
        return PairwiseAucs(
            self.rows.where(keep),
            (self.place[keep] == second).astype(np.int64),
            (self.labels[first], self.labels[second]),
            tuple(self.keys[score][keep] for score in scores),
            tuple(self.scales[score] for score in scores),
        )

    @cached
    def _members(self) -> list[Ints]:
        return [np.flatnonzero(self.place == own) for own in range(len(self.labels))]

    def _level(self, own: int) -> Ints:
        return self.levels[own if len(self.keys) > 1 else 0]

    def _beaten(self, own: int, mass: Floats | None) -> Floats:
        """For each row, the mass of class `own` that outranks it by that class's score."""
        level, members = self._level(own), self._members[own]
        at_level = np.bincount(level[members], None if mass is None else mass[members], len(level))
        return _before(at_level)[level]

    def _wins(self, own: int, per_pair: Floats) -> Floats:
        """Each row's weighted count of the rightly ordered pairs that it forms with `own`."""
        level, members, mass = self._level(own), self._members[own], self.rows.mass
        weight = per_pair[self.place]
        others = np.bincount(level, weight if mass is None else weight * mass)
        wins = weight * self._beaten(own, mass)
        wins[members] = others.sum() - _before(others)[level[members]]
        return wins

    def _each(self, work: Callable[[Any], T], tasks: Any) -> list[T]:
        return in_parallel(work, tasks) if self.rows.size >= LARGE else [*map(work, tasks)]


def _before(at_level: Array) -> Floats:
    """The mass above each level, with half of its own, since ties count one half."""
    above: Floats = np.cumsum(at_level) - at_level / 2
    return above
