"""Events against those who outlive them, each weighted for censoring up to that event's time."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.caching import cached
from ...kernels.arrays import Bools, Floats, Ints
from ...kernels.risk_sets import RiskSetRanks, risk_set_ranks
from .censoring import Censoring
from .follow_up import FollowUp


class _Group(NamedTuple):
    """One group of scores at the time of each case in order: the place, weight and controls."""

    number: int
    place: Ints
    weight: Floats
    controls: Floats


@dataclass(frozen=True, eq=False)
class WeightedRiskSets:
    """The controls of each of the `cases`, weighing 1/G of their own group just before its time.

    Sums are first made as if all controls were in the case's group. The rest is added group by
    group, which needs no ranking, since groups do not overlap in their scores.

    Attributes:
        weighted: Whether G is estimated. Otherwise every weight is 1.
        large: Whether to use compiled loops, however few the rows.
    """

    sample: FollowUp
    mass: Floats
    cases: Bools
    weighted: bool
    large: bool = False

    @cached
    def own_weight(self) -> Floats:
        """1/G just before each row's own time."""
        if not self.weighted:
            return np.ones(len(self.mass))
        return self._censoring.weights[self.sample.strata.place]

    @cached
    def unweighted(self) -> RiskSetRanks:
        """For each case, the mass of its controls by how they rank; 0 for other rows."""
        stage = self.sample.stage
        # A row that is no case asks for a stage that nobody has, which costs nothing.
        least = np.where(self.cases, stage, stage.max()) + 1
        return risk_set_ranks(self.sample.level, self.mass, stage, least, self.large)

    @cached
    def of_cases(self) -> RiskSetRanks:
        """The same with the controls weighted."""
        above, tied, total = (self.own_weight * each for each in self.unweighted)
        if self._grouped:
            cases = self._in_order
            own_weight, own_group = self.own_weight[cases], self.sample.strata.group[cases]
            more_above, more = np.zeros((2, len(cases)))
            for group in self._groups():
                extra = (group.weight - own_weight) * group.controls
                more += extra
                more_above += extra * (own_group > group.number)
            above[cases] += more_above
            total[cases] += more
        return RiskSetRanks(above, tied, total)

    def of_controls(self, amounts: Floats) -> RiskSetRanks:
        """For each row, Σ amount × its weight then, over the cases that it outlives, by rank."""
        sample, stage = self.sample, self.sample.stage
        as_own = amounts * self.own_weight
        above, tied, total = risk_set_ranks(sample.level, as_own, -stage, 1 - stage, self.large)
        if self._grouped:
            cases, groups = self._in_order, sample.strata.group
            amount, own_weight, own_group = amounts[cases], self.own_weight[cases], groups[cases]
            outlived = np.cumsum(np.bincount(stage[cases] + 1, minlength=stage.max() + 1))[stage]
            for group in self._groups():
                extra = (group.weight - own_weight) * amount
                rows = np.flatnonzero(groups == group.number)
                for sums, terms in ((total, extra), (above, extra * (own_group < group.number))):
                    sums[rows] += np.append(0.0, np.cumsum(terms))[outlived[rows]]
        return RiskSetRanks(above, tied, total)

    def through_weights(self, amounts: Floats, share: Floats, own_terms: Floats) -> Floats:
        """The derivative by each row's mass, through G alone, of two sums.

        One is Σ amount × (wins − `share` × total) over the cases. The other is Σ `own_terms`, each
        of which holds its row's `own_weight` as a factor.
        """
        censoring, strata, cases = self._censoring, self.sample.strata, self._in_order
        terms = own_terms + amounts * (self.of_cases.wins - share * self.of_cases.total)
        amount, own_share, own_group = amounts[cases], share[cases], strata.group[cases]
        totals, elsewhere = np.zeros(strata.size), np.zeros(len(cases))
        for group in self._groups():
            pairs = amount * group.weight * group.controls * (own_group != group.number)
            pairs *= (own_group < group.number) - own_share
            np.add.at(totals, group.place, pairs)
            elsewhere += pairs
        terms[cases] -= elsewhere
        np.add.at(totals, strata.place, terms)
        return censoring.influence(totals)

    @property
    def _grouped(self) -> bool:
        return self.weighted and self.sample.strata.count > 1

    @cached
    def _censoring(self) -> Censoring:
        return Censoring(self.sample.strata, self.mass)

    @cached
    def _in_order(self) -> Ints:
        """The cases, from the earliest."""
        cases = np.flatnonzero(self.cases)
        return cases[np.argsort(self.sample.step[cases])]

    def _groups(self) -> Iterator[_Group]:
        censoring, steps = self._censoring, self.sample.step[self._in_order]
        for number, slot in enumerate(censoring.strata.outliving(steps)):
            place = slot >> 1
            yield _Group(number, place, censoring.weights[place], censoring.remaining[slot])
