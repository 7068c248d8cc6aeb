"""The pairs of rows whose order of failure is known, and the share that a score gets right."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...core.caching import cached
from ...core.options import Options
from ...core.resampling import Resampler
from ...kernels.arrays import Bools, Floats, Ints
from ...kernels.risk_sets import RiskSetRanks, risk_set_ranks
from .censoring import Censoring
from .follow_up import FollowUp
from .small_sample import CaseControlStatistic
from .weighted_roc import ranking_statistic


class _PairSet(NamedTuple):
    """Pairs of a case with a control of a higher stage. A pair weighs the product of both."""

    stage: Ints
    case: Floats
    control: Floats


@dataclass(frozen=True, eq=False)
class ComparablePairs:
    """Each event up to `tau`, paired with everybody who is known not to have had it by then.

    Attributes:
        weighted: Whether a pair weighs the inverse of its chance of being seen, as in Uno's C.
        large: Whether to use compiled loops, however few the rows.
    """

    sample: FollowUp
    mass: Floats
    tau: float | None
    weighted: bool
    large: bool = False

    @cached
    def counted(self) -> Bools:
        """The events up to `tau`."""
        sample = self.sample
        return sample.event if self.tau is None else sample.event & (sample.time <= self.tau)

    @cached
    def of_cases(self) -> RiskSetRanks:
        """For each row, the weight of its pairs as the case, by how the control ranks."""
        parts = []
        for stage, case, control in self._pair_sets:
            # A row that is no case asks for a stage that nobody has, which costs nothing.
            least = np.where(self.counted, stage, stage.max()) + 1
            found = risk_set_ranks(self.sample.level, self.mass * control, stage, least, self.large)
            parts.append(case * np.array(found))
        return RiskSetRanks(*np.sum(parts, axis=0))

    @cached
    def of_controls(self) -> RiskSetRanks:
        """For each row, the weight of its pairs as the control, by how the case ranks."""
        level, parts = self.sample.level, []
        for stage, case, control in self._pair_sets:
            found = risk_set_ranks(level, self.mass * case, -stage, 1 - stage, self.large)
            parts.append(control * np.array(found))
        return RiskSetRanks(*np.sum(parts, axis=0))

    @cached
    def total(self) -> float:
        """The weight of all pairs."""
        return float(self.mass @ self.of_cases.total)

    @cached
    def c(self) -> float:
        """The share of the pairs' weight in which the case has the higher score."""
        return 1 - float(self.mass @ self.of_cases.losses) / self.total if self.total else math.nan

    def roles(self) -> tuple[Floats, Floats]:
        """The weight of each row's pairs as the case, and as the control."""
        return self.of_cases.total, self.of_controls.total

    def statistic(self, options: Options, label: str) -> CaseControlStatistic:
        """C with the infinitesimal jackknife, which holds the censoring weights fixed."""
        return ranking_statistic(
            self.sample,
            options,
            label,
            self.c,
            derivative=self._derivative,
            roles=self.roles,
            replicates=self._replicates,
            corrected=False,
        )

    @cached
    def censoring_weight(self) -> Floats:
        """1/G just before each row's time, or 1 where pairs are not weighted."""
        if not self.weighted:
            return np.ones(len(self.mass))
        return Censoring(self.sample.stage, self.mass).weights[self.sample.step]

    def _derivative(self) -> Floats:
        cases, controls = self.of_cases, self.of_controls
        return (cases.wins + controls.losses - self.c * (cases.total + controls.total)) / self.total

    def _replicates(self, resampler: Resampler) -> Floats:
        def c(mass: Floats) -> float:
            return ComparablePairs(self.sample, mass, self.tau, self.weighted, resampler.large).c

        return resampler.run(lambda batch: np.array([*map(c, batch)]))

    @cached
    def _pair_sets(self) -> list[_PairSet]:
        sample, weight = self.sample, self.censoring_weight
        sets = [_PairSet(sample.stage, self.counted * weight**2, np.ones(len(weight)))]
        if sample.controls == "non_cases":
            # Wolbers' further pairs: a competing event at or before the case's time.
            stage = sample.competing - 2 * sample.step
            sets.append(_PairSet(stage, self.counted * weight, sample.competing * weight))
        return sets
