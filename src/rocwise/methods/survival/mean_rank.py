"""The incident/dynamic AUC as the mean rank of the nearest events, each in its own risk set."""

from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.options import Options
from ...core.tally import Tally
from ...inference.statistic import Statistic
from ...kernels.arrays import Bools, Floats, Ints
from .censoring import ratio
from .incident_estimators import RankEstimator
from .weighted_risk_sets import WeightedRiskSets
from .weighted_roc import ranking_statistic

# Of d events, a window reaches d to this power each way. The least squared error would take 4/5,
# but its bias is then as large as its standard error, and intervals would not hold.
_REACH = 2 / 3


@dataclass(frozen=True, eq=False)
class MeanRankEstimator(RankEstimator):
    """The cases at a time are the nearest events in order (Saha-Chaudhuri and Heagerty 2013).

    Windows depend on neither the scores, the weights nor `tau`, and the concordance is unsmoothed.
    """

    @cached
    def aucs(self) -> Floats:
        """The AUC at each step; 0 where no event has a control."""
        mass = self.sample.rows.masses * self._case_weight
        sums = (
            np.append(0.0, np.cumsum(self.sample.by_step(x)[self._steps]))
            for x in (mass * self._placements, mass)
        )
        start, end = self._windows(self.sample.times)
        return np.clip(ratio(*(x[end] - x[start] for x in sums)), 0, 1)

    def cases_at(self, time: float) -> Bools:
        """The events in the window of a time."""
        (start,), (end,) = self._windows(np.array([time]))
        step = self.sample.step
        found: Bools = self._ranked & (step >= self._steps[start]) & (step <= self._steps[end - 1])
        return found

    def curve(self, time: float, options: Options, label: str) -> tuple[Tally, Statistic]:
        """The mean of those events' own curves at each false-positive rate, and its area."""
        sample, cases, placements = self.sample, self.cases_at(time), self._placements
        mass, risk_sets = sample.rows.masses, self._risk_sets
        case = cases * self._case_weight
        case /= mass @ case
        auc = float(mass @ (case * placements))
        per_pair = ratio(mass * case, risk_sets.of_cases.total)
        controls = risk_sets.of_controls(per_pair)

        def derivative() -> Floats:
            # A control's weight dilutes both a case's placement and that case's own weight.
            as_case, share = case * (placements - auc), 2 * placements - auc
            at_risk = ratio(mass * as_case, risk_sets.unweighted.total)
            found: Floats = as_case + controls.losses
            found -= risk_sets.of_controls(per_pair * share).total
            found += np.append(0.0, np.cumsum(sample.by_step(at_risk)))[self.last + 1]
            found += risk_sets.through_weights(per_pair, share, mass * as_case)
            return found * sample.inflation(int(sample.step[cases].max()))

        return self._mean_curve(cases, time), ranking_statistic(
            sample, options, label, auc, derivative=derivative, roles=lambda: (case, controls.total)
        )

    def _mean_curve(self, cases: Bools, time: float) -> Tally:
        """Each case rises where its controls reach its score: at once, or evenly through a tie.

        A point's threshold is the highest score that reaches its false-positive rate at `time`.
        """
        sample, mass = self.sample, (self.sample.rows.masses * self._case_weight)[cases]
        above, tied, total = (x[cases] for x in self._risk_sets.of_cases)
        low, high = (np.clip(x / total, 0, 1).round(12) for x in (above, above + tied))
        fpr = np.union1d([0, 1], [low, high])
        start, end, widths = fpr.searchsorted(low), fpr.searchsorted(high), np.diff(fpr)
        rise = ratio(mass, high - low)
        slopes = np.cumsum(np.bincount(start, rise, len(fpr)) - np.bincount(end, rise, len(fpr)))
        positives, negatives = np.zeros((2, 2 * len(fpr) - 1))
        positives[::2] = np.bincount(start, mass * (low == high), len(fpr))
        positives[1::2], negatives[1::2] = np.maximum(slopes[:-1], 0) * widths, widths
        controls = self.controls_at(time) * sample.censoring.weights[self.places_at(time)]
        reached = np.cumsum(np.bincount(sample.level, sample.rows.masses * controls))
        levels = reached.searchsorted((np.repeat(fpr, 2)[1:] - 1e-11) * reached[-1])
        used = positives + negatives > 0
        return Tally(sample.keys[levels[used]], positives[used], negatives[used], sample.scale)

    def _windows(self, times: Floats) -> tuple[Ints, Ints]:
        """Each time's slice of `_steps`. Tied events enter together, by their middle one."""
        sample, counts = self.sample, self.sample.rows.counts
        events = sample.by_step(self._ranked * (1.0 if counts is None else counts))[self._steps]
        passed, own = np.append(0.0, np.cumsum(events)), sample.times[self._steps]
        middles = passed[1:] - events / 2
        place = (passed[own.searchsorted(times)] + passed[own.searchsorted(times, "right")]) / 2
        padded, after = np.r_[-np.inf, middles, np.inf], middles.searchsorted(place)
        nearest = np.minimum(place - padded[after], padded[after + 1] - place)
        reach = np.maximum(np.round(passed[-1] ** _REACH), nearest)
        return middles.searchsorted(place - reach), middles.searchsorted(place + reach, "right")

    @cached
    def _steps(self) -> Ints:
        """The steps with an event and a control."""
        return np.unique(self.sample.step[self._ranked])

    @cached
    def _ranked(self) -> Bools:
        """The events that have a control."""
        found: Bools = self.sample.event & (self.sample.step <= self.last.max())
        return found

    @cached
    def _risk_sets(self) -> WeightedRiskSets:
        """Each event against the controls at its own time."""
        return WeightedRiskSets(self.sample, self.sample.rows.masses, self._ranked, weighted=True)

    @cached
    def _placements(self) -> Floats:
        """The share of those controls that each event outranks."""
        return ratio(self._risk_sets.of_cases.wins, self._risk_sets.of_cases.total)

    @cached
    def _case_weight(self) -> Floats:
        """Each event's censoring weight, over the mean of its controls'; 0 for other rows."""
        risk_sets = self._risk_sets
        return ratio(risk_sets.own_weight * risk_sets.unweighted.total, risk_sets.of_cases.total)
