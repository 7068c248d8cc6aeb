"""Confidence bands around a curve."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.caching import cached
from ...core.columns import column
from ...core.distributions import critical_value
from ...core.errors import InputError
from ...core.estimate import percent
from ...core.options import RESAMPLES, checked_options
from ...core.pivots import bisect
from ...core.resampling import Resampler
from ...core.tally import rates
from ...kernels.arrays import Floats
from ...kernels.ordering import cumulative_totals
from ...view.bibliography import MILLER_1982
from ...view.charts import Chart, Ribbon
from ...view.content import Field, Method, Table, View
from ..result import Charts
from .derived import DerivedResult
from .geometry import height, heights
from .result import Curve, require_curve
from .score_limits import OrientedCurve
from .wording import design_line


@dataclass(frozen=True, eq=False, repr=False)
class Band(DerivedResult):
    """Limits of the sensitivity along a curve, as [`band`][rocwise.band] returns them.

    Attributes:
        fpr: The false-positive rates at which the limits are given.
        simultaneous: Whether the band holds the whole curve at once, or each point on its own.
    """

    fpr: Floats
    simultaneous: bool

    @cached
    def tpr(self) -> Floats:
        """The observed sensitivity at each false-positive rate."""
        if not self.curve.sample.has_both_classes:
            return np.full(len(self.fpr), np.nan)
        return height(self.curve.fpr, self.curve.tpr, self.fpr)

    @property
    def low(self) -> Floats:
        """The lower limits."""
        return self._limits[0]  # type: ignore[no-any-return]

    @property
    def high(self) -> Floats:
        """The upper limits."""
        return self._limits[1]  # type: ignore[no-any-return]

    def view(self) -> View:
        rows = np.unique(np.linspace(0, len(self.fpr) - 1, 11).round().astype(int))
        excerpt = [replace(field, values=field.values[rows]) for field in self.frame().fields]
        widest = f"{np.max(self.high - self.low):.2f}"
        whole = Method(
            "The band was widened to hold the whole curve at once, by the distribution of a "
            "maximally selected score statistic.",
            [MILLER_1982],
        )
        return View(
            title=f"{self._kind.capitalize()} band for the ROC curve of {self.name}",
            lead=design_line(self.curve.sample),
            tables=[self.frame(), Table(None, "", excerpt)],
            data={
                "name": self.name,
                "level": self.options.level,
                "simultaneous": self.simultaneous,
            },
            notes=self.notes,
            summary=f"The {self._kind} band of {self.name} was at most {widest} wide.",
            methods=self._interval_methods("the band of the ROC curve")
            + [whole] * self.simultaneous,
        )

    def frame(self) -> Table:
        fields = [
            Field("fpr", "False-positive rate", self.fpr),
            Field("tpr", "Sensitivity", self.tpr),
            Field("low", "Lower limit", self.low),
            Field("high", "Upper limit", self.high),
        ]
        return Table("points", "The band", fields, shown=False)

    def charts(self) -> Charts:
        return {"band": self._roc_chart}

    def _roc_chart(self) -> Chart:
        """The curve within its band."""
        chart = self.curve._roc_chart()
        caption = f"ROC curve with its {self._kind} confidence band (shaded)."
        marks = [Ribbon(self.fpr, self.low, self.high), *chart.marks]
        return replace(chart, marks=marks, caption=caption)

    @property
    def _kind(self) -> str:
        return (
            f"{'simultaneous' if self.simultaneous else 'pointwise'} {percent(self.options.level)}"
        )

    @cached
    def _limits(self) -> Floats:
        sample, level = self.curve.sample, self.options.level
        if not sample.has_spread:
            return np.full((2, len(self.fpr)), np.nan)
        if self.options.interval == "bootstrap":
            limits = np.nanquantile(self._replicates(), [(1 - level) / 2, (1 + level) / 2], axis=0)
        else:
            oriented = OrientedCurve(sample, "specificity")
            size = min(sample.effective_sizes)
            deviate = (
                _simultaneous_deviate(level, size) if self.simultaneous else critical_value(level)
            )
            sizes = oriented.sizes_at(self.fpr)
            limits = np.array([oriented.limits(self.fpr, z, sizes) for z in (-deviate, deviate)])
        return np.array([np.minimum(limits[0], self.tpr), np.maximum(limits[1], self.tpr)])

    def _replicates(self) -> Floats:
        def statistic(positives: Floats, negatives: Floats) -> Floats:
            return heights(
                rates(cumulative_totals(negatives)), rates(cumulative_totals(positives)), self.fpr
            )

        sample = self.curve.sample
        resampler = Resampler(sample.rows, self.options, sample.positive, sample.order())
        return sample.resampled(resampler, statistic)


def _simultaneous_deviate(level: float, size: float) -> float:
    """What a standardized Brownian bridge stays within, over rates from 1/size to 1 − 1/size.

    This is Miller and Siegmund's (1982) approximation.
    """
    length = 2 * math.log(max(size - 1, 2))

    def enough(z: float) -> bool:
        density = math.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        return density * ((z - 1 / z) * length + 4 / z) <= 1 - level

    return bisect(enough, max(critical_value(level), 1), 10)


def band(
    curve: Curve,
    *,
    simultaneous: bool = False,
    fpr: Any = None,
    level: float | None = None,
    interval: str = "score",
    resamples: int = RESAMPLES,
    seed: int = 0,
    stratified: bool | None = None,
) -> Band:
    """A confidence band for the sensitivity at each false-positive rate.

    A pointwise band holds each point on its own, so the true curve often leaves it somewhere.
    Overlapping bands do not show that two curves are alike: use [`compare`][rocwise.compare].

    Args:
        curve: A result of [`roc`][rocwise.roc].
        simultaneous: Whether to hold the whole curve at once (Miller and Siegmund 1982).
        fpr: The false-positive rates to give limits at; by default 0, 0.005, ..., 1.
        level: The confidence level; by default the curve's.
        interval: `"score"`, as in [`operating_point`][rocwise.operating_point], or for a pointwise
            band `"bootstrap"`.

    Examples:
        >>> import rocwise as rw
        >>> curve = rw.roc("diagnosis", "radius", data=rw.breast_cancer(), positive="malignant")
        >>> each, whole = rw.band(curve), rw.band(curve, simultaneous=True)
        >>> bool((whole.low <= each.low).all())
        True
    """
    level = require_curve(curve, "band").options.level if level is None else level
    intervals = ("score",) if simultaneous else ("score", "bootstrap")
    options = checked_options(level, interval, intervals, resamples, seed, stratified)
    grid = np.linspace(0, 1, 201) if fpr is None else np.sort(column(fpr, "fpr").numbers())
    if not (len(grid) and grid[0] >= 0 and grid[-1] <= 1):
        raise InputError("fpr must hold false-positive rates between 0 and 1.")
    return Band(curve, options, grid, bool(simultaneous))
