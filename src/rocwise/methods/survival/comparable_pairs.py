"""The pairs of rows whose order of failure is known, and the share that a score gets right."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.options import Options
from ...core.resampling import Resampler
from ...inference.statistic import Statistic
from ...kernels.arrays import Bools, Floats
from ...kernels.risk_sets import RiskSetRanks, risk_set_ranks
from .follow_up import FollowUp
from .weighted_risk_sets import WeightedRiskSets
from .weighted_roc import ranking_statistic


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
    def risk_sets(self) -> WeightedRiskSets:
        """Those events against the rows that outlive them."""
        return WeightedRiskSets(self.sample, self.mass, self.counted, self.weighted, self.large)

    @cached
    def of_cases(self) -> RiskSetRanks:
        """For each row, the weight of its pairs as the case, by how the control ranks."""
        controls = np.array(self.risk_sets.of_cases) + self._competing_pairs(of_cases=True)
        return RiskSetRanks(*self._case_weight * controls)

    @cached
    def of_controls(self) -> RiskSetRanks:
        """For each row, the weight of its pairs as the control, by how the case ranks."""
        outlived = self.risk_sets.of_controls(self.mass * self._case_weight)
        return RiskSetRanks(*np.array(outlived) + self._of_competing)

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

    def statistic(self, options: Options, label: str) -> Statistic:
        """C with the infinitesimal jackknife, which holds marginal censoring weights fixed."""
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

    def _derivative(self) -> Floats:
        c, cases, controls = self.c, self.of_cases, self.of_controls
        as_case = cases.wins - c * cases.total
        found = as_case + controls.losses - c * controls.total
        if self.weighted and self.sample.by_score:
            competing = RiskSetRanks(*self._of_competing)
            own = self.mass * (as_case + competing.losses - c * competing.total)
            amounts = self.mass * self._case_weight
            found += self.risk_sets.through_weights(amounts, np.full(len(own), c), own)
            found *= self.sample.inflation(self.sample.steps_to(self.tau))
        return found / self.total

    def _replicates(self, resampler: Resampler) -> Floats:
        def c(mass: Floats) -> float:
            return ComparablePairs(self.sample, mass, self.tau, self.weighted, resampler.large).c

        return resampler.run(lambda batch: np.array([*map(c, batch)]))

    @cached
    def _case_weight(self) -> Floats:
        return self.counted * self.risk_sets.own_weight

    @cached
    def _of_competing(self) -> Floats:
        """The part of `of_controls` that comes from a competing event."""
        return self.risk_sets.own_weight * self._competing_pairs(of_cases=False)

    def _competing_pairs(self, *, of_cases: bool) -> Floats:
        """Wolbers' further pairs, of a case with a competing event at or before its time.

        For the rows on one side, they give the weighted mass of the other side by how it ranks.
        """
        sample = self.sample
        if sample.controls != "non_cases":
            return np.zeros((3, 1))
        stage, own, other = sample.competing - 2 * sample.step, self.counted, sample.competing
        if not of_cases:
            stage, own, other = -stage, other, own
        mass = self.mass * self.risk_sets.own_weight * other
        least = np.where(own, stage, stage.max()) + 1
        return np.array(risk_set_ranks(sample.level, mass, stage, least, self.large))
