"""Sensitivity at a given specificity, or the reverse."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ...core.caching import cached
from ...core.estimate import UNIT, Estimate
from ...core.messages import Note
from ...core.options import RESAMPLES, fraction
from ...inference.statistic import Statistic
from ...kernels.arrays import Floats
from ...view.charts import Chart, Points, roc_space
from ...view.content import Fact, Method, View
from ...view.wording import value_text
from ..result import Charts
from .derived import DerivedResult, fixed_rate, joint_wilson_method, other_rate, reading_options
from .geometry import ROUNDING, height, heights
from .plots import roc_line
from .result import Curve
from .score_limits import OrientedCurve
from .wording import design_line


@dataclass(frozen=True, eq=False, repr=False)
class OperatingPoint(DerivedResult):
    """One point of a curve, as [`operating_point`][rocwise.operating_point] returns it."""

    fixed: str
    at: float

    @property
    def sensitivity(self) -> Estimate:
        """The sensitivity. If it is the rate that was given, it has no interval."""
        return self._rate("sensitivity")

    @property
    def specificity(self) -> Estimate:
        """The specificity. If it is the rate that was given, it has no interval."""
        return self._rate("specificity")

    def _notes(self) -> Iterator[Note]:
        yield from super()._notes()
        x, y = self._oriented.xy
        before = max(int(x.searchsorted(1 - self.at + ROUNDING, "right")) - 1, 0)
        if self._read.value > y[before] + ROUNDING:
            yield Note(
                "between-thresholds",
                f"Scores are tied here, so this point lies between two thresholds. The nearest one "
                f"that keeps the {self.fixed} gives a {other_rate(self.fixed)} of "
                f"{value_text(y[before])} at a {self.fixed} of {value_text(1 - x[before])}.",
            )

    def view(self) -> View:
        read = other_rate(self.fixed)
        label = "points of the curve"
        method = f"The {read} at {self._settings()} was read off the empirical ROC curve."
        return View(
            title=f"Operating point of {self.name}",
            lead=design_line(self.curve.sample),
            facts=[
                Fact(self.fixed, self.fixed.capitalize(), self._rate(self.fixed), "given"),
                Fact(read, read.capitalize(), self._rate(read)),
            ],
            data={"name": self.name, "fixed": self.fixed},
            notes=self.notes,
            summary=f"At {self._settings()}, the {read} of {self.name} was {self._rate(read)}.",
            methods=[
                Method(method),
                *self._interval_methods(label, joint_wilson_method(label, self.curve)),
            ],
        )

    def charts(self) -> Charts:
        return {"curve": self._chart}

    def _metrics(self) -> Sequence[str]:
        return (other_rate(self.fixed),)

    def _measure(self, metric: str) -> Statistic:
        return self._read

    def _settings(self) -> str:
        return f"a {self.fixed} of {self.at:g}"

    def _rate(self, rate: str) -> Estimate:
        if rate == self.fixed:
            return Estimate(self.at, level=self.options.level, method="given")
        return self._read.estimate

    @cached
    def _oriented(self) -> OrientedCurve:
        return OrientedCurve(self.curve.sample, self.fixed)

    @cached
    def _read(self) -> Statistic:
        sample, oriented, x = self.curve.sample, self._oriented, 1 - self.at

        def statistic(positives: Floats, negatives: Floats) -> Floats:
            return heights(*oriented.of_masses(positives, negatives), x)

        return Statistic(
            label=f"{other_rate(self.fixed)} at {self._settings()}",
            value=float(height(*oriented.xy, x)) if sample.has_both_classes else math.nan,
            options=self.options,
            rows=sample.rows,
            bounds=UNIT,
            own=lambda: oriented.point_pivot(x),
            replicates=lambda resampler: sample.resampled(resampler, statistic),
            classes=sample.positive,
            order=sample.order,
            test="bootstrap",
        )

    def _chart(self) -> Chart:
        sensitivity, specificity, read = self.sensitivity, self.specificity, other_rate(self.fixed)
        point = Points(
            [1 - specificity.value],
            [sensitivity.value],
            x_range=([1 - specificity.high], [1 - specificity.low]),
            y_range=([sensitivity.low], [sensitivity.high]),
            label=f"{read.capitalize()} {self._rate(read)}",
        )
        caption = f"ROC curve, with the {read} and its interval at {self._settings()}."
        return roc_space([roc_line(self.curve.sample.tally, self.name), point], caption)


def operating_point(
    curve: Curve,
    *,
    specificity: float | None = None,
    sensitivity: float | None = None,
    level: float | None = None,
    interval: str | None = None,
    conventional: bool | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    stratified: bool | None = None,
) -> OperatingPoint:
    """Read the sensitivity at a given specificity off a curve, or the reverse.

    The interval allows for the threshold being estimated too, so it is wider than that of a rate
    at a threshold fixed in advance. Where scores are tied, the point may lie between two
    thresholds, and no single threshold gives it.

    Args:
        curve: A result of [`roc`][rocwise.roc].
        specificity: The specificity to read at; 0.9 if neither rate is given.
        sensitivity: Or the sensitivity to read at.
        level: The confidence level; by default the curve's.
        interval: `"score"`, the default, which inverts Wilson's test of both rates together; or
            `"bootstrap"`.
        conventional: Whether to take the textbook's interval, the percentile bootstrap. By default
            it is as the curve has it.

    Examples:
        >>> import rocwise as rw
        >>> curve = rw.roc("diagnosis", "radius", data=rw.breast_cancer(), positive="malignant")
        >>> round(rw.operating_point(curve, specificity=0.9).sensitivity.value, 3)
        0.816
    """
    given = level, interval, conventional, resamples, seed, stratified
    options = reading_options("operating_point", curve, ("score", "bootstrap"), *given)
    if specificity is None and sensitivity is None:
        specificity = 0.9
    fixed, at = fixed_rate(specificity, sensitivity, 0.9)
    return OperatingPoint(curve, options, fixed, fraction(fixed, at, closed=True))
