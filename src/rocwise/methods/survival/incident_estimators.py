"""The incident/dynamic AUC at every event time, and its mean over them."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.options import Options
from ...core.tally import Tally
from ...inference.statistic import Statistic
from ...kernels.arrays import Array, Bools, Floats, Ints
from ...kernels.risk_sets import risk_set_ranks
from .censoring import ratio, reverse_cumsum
from .comparable_pairs import ComparablePairs
from .cox import Cox
from .follow_up import FollowUp
from .weighted_roc import WeightedRoc, ranking_statistic


@dataclass(frozen=True, eq=False)
class RiskSets:
    """At each step up to `tau`, the events and the controls: those at risk who do not fail."""

    sample: FollowUp
    tau: float | None

    @cached
    def failed(self) -> Floats:
        """The mass of the events at each step."""
        return self.sample.by_step(self.sample.rows.masses * self.sample.event)

    @cached
    def last(self) -> Ints:
        """The last step at which each row is a control; -1 for none."""
        return self.sample.step - self.sample.event

    @cached
    def controls(self) -> Floats:
        """The mass of the controls at each step."""
        return self.while_control(self.sample.rows.masses)

    @cached
    def used(self) -> Bools:
        """The steps that have an AUC."""
        within = self.sample.times <= (math.inf if self.tau is None else self.tau)
        return within & (self.failed > 0) & (self.controls > 0)

    @cached
    def weights(self) -> Floats:
        """Each step's share in the concordance: (S(t-) − S(t))·S(t), with S by Kaplan-Meier."""
        survival = np.cumprod(1 - self._hazard)
        weights: Floats = np.append(1.0, survival[:-1]) * self._hazard * survival * self.used
        return weights / (weights.sum() or 1.0)

    @cached
    def pairs(self) -> ComparablePairs:
        """Uno's pairs. Under marginal censoring, those of a step weigh as much as `weights`."""
        return ComparablePairs(self.sample, self.sample.rows.masses, self.tau, weighted=True)

    def controls_at(self, time: float) -> Floats:
        """1 for each row that is a control at a time, and 0 for the others."""
        sample = self.sample
        return np.asarray((sample.time > time) | ((sample.time == time) & ~sample.event), float)

    def while_control(self, amounts: Floats) -> Floats:
        """At each step, the sum of `amounts` over its controls."""
        sums = np.bincount(self.last + 1, amounts, len(self.sample.times) + 1)
        return reverse_cumsum(sums[1:].astype(float))

    def through_weights(self, aucs: Floats) -> Floats:
        """The derivative of Σ weight × AUC by each row's mass, with the AUCs held fixed."""
        sample, hazard = self.sample, self._hazard
        gaps = self.weights * (aucs - self.weights @ aucs)
        by_hazard = ratio(gaps, hazard) - ratio(2 * reverse_cumsum(gaps) - gaps, 1 - hazard)
        by_event = by_hazard / (self.failed + self.controls)
        return sample.event * by_event[sample.step] - np.cumsum(by_event * hazard)[sample.step]

    @cached
    def _hazard(self) -> Floats:
        return self.failed / (self.failed + self.controls)


@dataclass(frozen=True, eq=False)
class RankEstimator(RiskSets):
    """The cases at a time are those who fail then."""

    @cached
    def aucs(self) -> Floats:
        """The AUC at each step; 1 where there is none."""
        sample, cases = self.sample, self.pairs.of_cases
        losses, total = (
            sample.by_step(sample.rows.masses * x) for x in (cases.losses, cases.total)
        )
        return np.clip(1 - ratio(losses, total), 0, 1)

    def places_at(self, time: float) -> Ints:
        """The place of the censoring weight of each row that is at risk at a time."""
        return self.sample.strata.places_until(int(self.sample.times.searchsorted(time)))

    def concordance(self, options: Options, label: str) -> Statistic:
        """The weighted mean of the AUCs, which is Uno's C."""
        return self.pairs.statistic(options, label)

    def curve(self, time: float, options: Options, label: str) -> tuple[Tally, Statistic]:
        """The curve at an event time, and its area."""
        sample, censoring, places = self.sample, self.sample.censoring, self.places_at(time)
        cases, weight = sample.event & (sample.time == time), censoring.weights[places]
        roc = WeightedRoc(sample, weight * cases, weight * self.controls_at(time))

        def derivative() -> Floats:
            as_case, as_control = roc.gradients()
            terms = as_case * roc.as_case + as_control * roc.as_control
            return censoring.derivative(places, terms) * sample.inflation(sample.steps_to(time) - 1)

        return roc.tally, ranking_statistic(
            sample, options, label, roc.tally.auc, derivative=derivative, roles=roc.roles
        )


@dataclass(frozen=True, eq=False)
class CoxEstimator(RiskSets):
    """Everybody at risk is a case, in proportion to their hazard.

    A pair of a case and a control lasts until either leaves, so sums over all risk sets need only
    each row's standing among those who leave later, and among those who left earlier.
    """

    @cached
    def cox(self) -> Cox:
        """The model."""
        return Cox.of(self.sample)

    @cached
    def aucs(self) -> Floats:
        """The AUC at each step; 0 where there is no control."""
        sample = self.sample
        wins = reverse_cumsum(sample.by_step(self._case_mass * self._wins))
        wins += self.while_control(sample.rows.masses * self._losses)
        return np.clip(ratio(wins / self._cases, self.controls), 0, 1)

    def concordance(self, options: Options, label: str) -> Statistic:
        """The weighted mean of the AUCs."""
        c = float(self.weights @ self.aucs) if self.used.any() else math.nan
        roles = self._roles(self.pairs.of_controls.total)
        return ranking_statistic(
            self.sample, options, label, c, derivative=self._derivative, roles=lambda: roles
        )

    def curve(self, time: float, options: Options, label: str) -> tuple[Tally, Statistic]:
        """The curve at a time, and its area."""
        sample, cox = self.sample, self.cox
        at_risk, controls = sample.time >= time, self.controls_at(time)
        roc = WeightedRoc(sample, cox.hazard * at_risk, controls)

        def derivative() -> Floats:
            as_case, as_control = roc.gradients()
            return cox.through_slope(as_case * at_risk) + as_control * controls

        roles = self._roles(controls)
        return roc.tally, ranking_statistic(
            sample, options, label, roc.tally.auc, derivative=derivative, roles=lambda: roles
        )

    def _roles(self, controls: Floats) -> tuple[Floats, Floats]:
        """Weights for the effective sizes. Every event is a case, since each informs the slope."""
        return self.sample.event.astype(float), controls

    def _derivative(self) -> Floats:
        """The concordance's derivative by each row's mass, with the slope and S estimated."""
        sample = self.sample
        step, last, level = sample.step, self.last, sample.level

        def until(by_step: Floats, steps: Array) -> Floats:
            found: Floats = np.append(0.0, np.cumsum(by_step))[steps + 1]
            return found

        per_pair, terms = ratio(self.weights / self._cases, self.controls), self.weights * self.aucs
        of_case, of_control = until(per_pair, step), until(per_pair, last)
        as_case = of_case * self._wins - until(terms / self._cases, step)
        as_case += risk_set_ranks(level, sample.rows.masses * of_control, -last, 1 - step).wins
        as_control = of_control * self._losses - until(ratio(terms, self.controls), last)
        as_control += risk_set_ranks(level, self._case_mass * of_case, -step, -last).losses
        return self.cox.through_slope(as_case) + as_control + self.through_weights(self.aucs)

    @cached
    def _case_mass(self) -> Floats:
        return self.sample.rows.masses * self.cox.hazard

    @cached
    def _cases(self) -> Floats:
        return reverse_cumsum(self.sample.by_step(self._case_mass))

    @cached
    def _wins(self) -> Floats:
        """For each case, the mass that it outranks of the controls who stay as long as it."""
        sample = self.sample
        return risk_set_ranks(sample.level, sample.rows.masses, self.last, sample.step).wins

    @cached
    def _losses(self) -> Floats:
        """For each control, the mass that outranks it of the cases who stay longer."""
        sample = self.sample
        return risk_set_ranks(sample.level, self._case_mass, sample.step, self.last + 1).losses
