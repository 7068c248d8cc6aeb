"""Every calibration figure of one sample, or of one resample, without intervals."""

from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.sample import Sample
from ...kernels.arrays import Floats, Ints
from .calibration_band import CalibrationBand
from .calibration_line import CalibrationLine
from .loess import Loess
from .overall_measures import OVERALL_MEASURES, OverallMeasures
from .predicted_risks import Outcomes, quantiles

LINE = {"intercept": "calibration intercept", "slope": "calibration slope"}
LINE |= {"joint_intercept": "joint intercept"}
GAP_QUANTILES = {"e50": 0.5, "e90": 0.9}
GAPS = ("ici", *GAP_QUANTILES, "ece")
# The band is read at this many risks spread evenly over the rows, and as many over the axis.
NODES = 40
_GROUPS = 150


@dataclass(frozen=True)
class Smoothing:
    """How observed rates are estimated: by loess, and in bins."""

    span: float
    degree: int
    bins: int
    binning: str


@dataclass(frozen=True, eq=False)
class CalibrationFit:
    """The parts of a calibration analysis, each computed when it is first needed."""

    outcomes: Outcomes
    smoothing: Smoothing

    @cached
    def line(self) -> CalibrationLine:
        """The intercept and the slope."""
        return CalibrationLine(self.outcomes)

    @cached
    def scoring(self) -> OverallMeasures:
        """The overall measures."""
        return OverallMeasures(self.outcomes)

    @cached
    def smoothed(self) -> Floats:
        """The loess curve at each distinct risk."""
        return Loess(self.outcomes, self.smoothing.span, self.smoothing.degree).fitted

    @cached
    def gaps(self) -> Floats:
        """Its distance from each risk."""
        return np.abs(self.smoothed - self.outcomes.risk)

    @cached
    def binned(self) -> tuple[Ints, Outcomes]:
        """Each risk's bin, and the bins that hold any rows."""
        outcomes, bins = self.outcomes, self.smoothing.bins
        edges = np.arange(1, bins) / bins
        if self.smoothing.binning == "quantile":
            # A tie that fills a bin stands alone, or the gaps beside it could cancel its own.
            full = outcomes.risk[outcomes.mass * bins >= outcomes.total * (1 - 1e-9)]
            around = np.r_[np.nextafter(full, -1), full]
            edges = np.union1d(quantiles(outcomes.risk, outcomes.mass, edges), around)
        return _grouped(outcomes, edges)

    def value(self, name: str) -> float:
        """A figure of `LINE`, `OVERALL_MEASURES` or `GAPS`."""
        if name in GAP_QUANTILES:
            return float(quantiles(*self._sorted_gaps, np.array(GAP_QUANTILES[name])))
        if name == "ece":
            bins = self.binned[1]
            return bins.mean(np.abs(bins.events / bins.mass - bins.risk))
        return self.outcomes.mean(self.gaps) if name == "ici" else self.source(name).value(name)

    def source(self, name: str) -> OverallMeasures | CalibrationLine:
        """The part with the value and derivatives of an entry of `LINE` or `OVERALL_MEASURES`."""
        return self.scoring if name in OVERALL_MEASURES else self.line

    def curve_band(self, sample: Sample) -> CalibrationBand:
        """The error of the loess curve, for which a few hundred groups of risks are enough.

        Its first `NODES` points stand for equal shares of the rows.
        """
        risk, mass = self.outcomes.risk, self.outcomes.mass
        edges = risk
        if len(risk) > 2 * _GROUPS:
            even = np.linspace(0, 1, _GROUPS)
            edges = np.union1d(quantiles(risk, mass, even), risk[0] + even * (risk[-1] - risk[0]))
        group, groups = _grouped(self.outcomes, edges)
        middles = (np.arange(NODES) + 0.5) / NODES * groups.total
        along = groups.risk.searchsorted(np.linspace(risk[0], risk[-1], NODES))
        points = np.r_[np.cumsum(groups.mass).searchsorted(middles), along]
        points = np.minimum(points, len(groups.risk) - 1)
        kernel = Loess(groups, self.smoothing.span, self.smoothing.degree).kernel(points)
        rate = np.interp(groups.risk, risk, self.smoothed)
        return CalibrationBand(sample, group, groups, rate, points, kernel)

    def bin_band(self, sample: Sample) -> CalibrationBand:
        """The error of the bins' event rates."""
        group, bins = self.binned
        every = np.arange(len(bins.risk))
        return CalibrationBand(
            sample, group, bins, bins.events / bins.mass, every, np.diag(1 / bins.mass)
        )

    @cached
    def _sorted_gaps(self) -> tuple[Floats, Floats]:
        order = np.argsort(self.gaps)
        return self.gaps[order], self.outcomes.mass[order]


def _grouped(outcomes: Outcomes, edges: Floats) -> tuple[Ints, Outcomes]:
    """Merge the risks between `edges` at their mean. A risk on an edge goes to the lower group."""
    place = edges.searchsorted(outcomes.risk)
    group = np.r_[0, np.cumsum(place[1:] != place[:-1])]
    events, others, expected = (
        np.bincount(group, x).astype(float)
        for x in (outcomes.events, outcomes.others, outcomes.mass * outcomes.risk)
    )
    risk = np.maximum.accumulate(np.minimum(expected / (events + others), 1))  # despite rounding
    return group, Outcomes(risk, events, others)
