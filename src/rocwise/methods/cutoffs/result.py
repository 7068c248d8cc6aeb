"""The best cut-off of a curve, with its figures corrected for having been chosen."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...core.caching import cached
from ...core.estimate import Estimate
from ...core.metrics import METRICS, Proportion
from ...core.options import RESAMPLES, Options, checked_options
from ...core.pivots import ExplicitLimits, Pivot, Wald
from ...core.proportions import effective_size
from ...core.protocols import Thresholded, settings_of
from ...core.resampling import Resampler
from ...core.score_intervals import wilson
from ...core.statistic import Statistic
from ...core.thresholds import Threshold, score_at
from ...kernels.arrays import Array, Floats
from ...view.content import Table, View
from ...view.wording import reversed_notes
from ..result import Charts, Result
from ..tables.api import at_threshold, checked_prevalence, require_thresholded
from ..tables.result import TwoByTwo
from ..tables.wording import estimates_frame
from . import plots, wording
from .criteria import NAMES, RATES, Criterion, checked_criterion
from .search import BootstrapCutpoints, CutpointSearch, bootstrap_cutpoints


@dataclass(frozen=True)
class CorrectedRates:
    """The rates to expect of a cut-off in new subjects."""

    sensitivity: Estimate
    specificity: Estimate


@dataclass(frozen=True, eq=False, repr=False)
class Cutpoint(Result):
    """A cut-off, as [`cutpoint`][rocwise.cutpoint] returns it.

    Its charts are `"curve"`, `"criterion"`, against the threshold, and `"matrix"`.
    """

    curve: Thresholded
    options: Options
    _search: CutpointSearch

    @property
    def name(self) -> str:
        """The score's name."""
        return self.curve.name

    @property
    def criterion(self) -> Criterion:
        """What was optimised. It prints as a phrase."""
        return self._search.criterion

    @property
    def value(self) -> float:
        """The criterion at the cut-off, in this sample."""
        return self.criterion.sign * float(self._search.objectives[self._search.point]) + 0.0

    @cached
    def threshold(self) -> Threshold:
        """The cut-off, an observed score, with an interval for the population's best one."""
        search, level = self._search, self.options.level

        def span() -> tuple[int, int] | None:
            if self.criterion.name in RATES:
                return search.kept_rate_span(self._size(self.criterion.name), level)
            if self._choices is None:
                return None
            sizes = self._size("sensitivity"), self._size("specificity")
            return search.bootstrap_span(self._choices, sizes, level)

        method = "quantile" if self.criterion.name in RATES else "bootstrap"
        return Threshold(search.tally, search.point, span, level, method)

    @cached
    def optima(self) -> tuple[Any, ...]:
        """Every threshold that is as good, from the lowest score. None calls nobody positive."""
        tally, points = self._search.tally, self._search.optima
        rising = points[::-1] if tally.scale.direction == "higher" else points
        return tuple(score_at(tally, point) for point in rising.tolist())

    @cached
    def table(self) -> TwoByTwo:
        """The 2×2 table at the cut-off. Its figures are apparent: they flatter it."""
        prevalence, level = self.criterion.prevalence, self.options.level
        return at_threshold(self.curve, self.threshold, prevalence=prevalence, level=level)

    @cached
    def corrected(self) -> CorrectedRates:
        """The sensitivity and specificity, less their optimism. Reading this runs the bootstrap."""
        return CorrectedRates(*map(self._corrected, RATES))

    def _notes(self) -> Iterator[str]:
        yield from self.table.notes
        yield from reversed_notes(self._search.tally.auc, self.curve._scale.direction)
        yield from wording.cutpoint_notes(self)

    def view(self) -> View:
        return wording.cutpoint_view(self, self._search)

    def frame(self) -> Table:
        apparent = {rate: getattr(self.table, rate) for rate in RATES}
        corrected = {f"corrected.{rate}": getattr(self.corrected, rate) for rate in RATES}
        return estimates_frame({"threshold": self.threshold, **apparent, **corrected})

    def charts(self) -> Charts:
        return {
            "curve": lambda: plots.cutpoint_chart(self, self._search.tally),
            "criterion": lambda: plots.criterion_chart(self, self._search),
            "matrix": self.table.charts()["matrix"],
        }

    def _metrics(self) -> Sequence[str]:
        return ("youden", *RATES)

    def _settings(self) -> str:
        return f"{self.criterion}{settings_of(self.curve)}"

    def _measure(self, metric: str) -> Statistic:
        scored, definition = self.curve._scored(), METRICS[metric]

        def of_rates(tpr: Floats, tnr: Floats) -> Floats:
            found: Floats = definition(tpr, 1 - tpr, 1 - tnr, tnr)
            return found

        def own() -> Pivot:
            """The table's interval, widened where choosing the cut-off adds to the variance."""
            fixed, choices = self.table._measure(metric).pivot, self._choices
            if choices is None:
                return Wald(fixed.value, math.nan)
            se = max(float(np.std(of_rates(choices.sensitivity, choices.specificity))), fixed.se)
            scale = se / fixed.se if fixed.se else 1.0
            return ExplicitLimits(fixed.value, se, lambda deviate: fixed.limit(scale * deviate))

        def replicates(resampler: Resampler) -> Floats:
            return of_rates(*self._search.resampled(scored, resampler).T[-2:])

        return Statistic(
            label=f"apparent {definition.label} at the chosen cut-off",
            value=getattr(self.table, metric).value,
            options=replace(self.options, interval="widened wilson"),
            rows=scored.rows,
            bounds=definition.bounds,
            own=own,
            replicates=replicates,
            classes=scored.classes if self.criterion.by_class else None,
            order=scored.order,
            test="mover",
        )

    def _restricted(self, keep: Array) -> Self:
        curve = self.curve._restricted(keep)
        return replace(
            self, curve=curve, _search=CutpointSearch.of(curve._scored().tally, self.criterion)
        )

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if self.criterion.name not in NAMES:  # a lambda does not pickle, so its work is kept
            search = replace(self._search, criterion=replace(self.criterion, function=None))
            return state | {
                "_search": search,
                "_choices": self._choices,
                "threshold": self.threshold,
            }
        return state | {key: vars(self)[key] for key in vars(self).keys() & {"_choices"}}

    def _resampler(self) -> Resampler:
        scored = self.curve._scored()
        classes = scored.classes if self.criterion.by_class else None
        return Resampler(scored.rows, self.options, classes, scored.order())

    @cached
    def _choices(self) -> BootstrapCutpoints | None:
        scored = self.curve._scored()
        groups = [None] if scored.classes is None else [scored.classes == c for c in (0, 1)]
        if min(map(scored.rows.units, groups)) < 2:
            return None
        return bootstrap_cutpoints(self._search.resampled(scored, self._resampler()))

    def _corrected(self, rate: str) -> Estimate:
        """Efron's (1983) optimism: how far each resample's cut-off falls short in the sample."""
        tally, choices = self._search.tally, self._choices
        if choices is None:
            return Estimate(math.nan, level=self.options.level)
        in_sample = tally.tpr if rate == "sensitivity" else 1 - tally.fpr
        optimism = float(np.mean(getattr(choices, rate) - in_sample[choices.point]))
        apparent, size = getattr(self.table, rate).value, self._size(rate)
        if self.threshold.score is None:  # calling nobody positive does the same anywhere
            optimism = 0
        value = min(max(apparent - optimism, 0), 1)
        if 0 < value < 1:  # the correction may be off by about its own size
            size /= 1 + size * optimism**2 / (value * (1 - value))
        found = wilson(value, size).estimate(self.options.level)
        low, high = min(found.low, apparent), max(found.high, apparent)
        return Estimate(value, low, high, found.se, found.level, found.method)

    def _size(self, rate: str) -> float:
        share = METRICS[rate].formula
        assert isinstance(share, Proportion)
        return effective_size(self.table._cells, share)


def cutpoint(
    curve: Thresholded,
    criterion: str | Callable[..., Any] = "youden",
    *,
    at_least: float | None = None,
    cost_fn: float | None = None,
    cost_fp: float | None = None,
    prevalence: float | None = None,
    level: float | None = None,
    resamples: int = RESAMPLES,
    seed: int = 0,
    stratified: bool | None = None,
) -> Cutpoint:
    """Choose a cut-off, with its interval, and its sensitivity and specificity in new subjects.

    A cut-off that is chosen on the data flatters itself, so `corrected` takes off the optimism
    that the bootstrap finds (Efron 1983). The default, Youden's index, is right only where a
    missed case costs (1 − prevalence)/prevalence false alarms: state the costs if you know them.

    Of tied optima, which `optima` lists, the one with the highest Youden index is taken; of several
    such, the middle one; and of two middle ones, the more sensitive.

    Args:
        curve: A result of [`roc`][rocwise.roc] or [`time_roc`][rocwise.time_roc].
        criterion: The highest `"youden"`, `"accuracy"`, `"f1"`, `"f2"`, `"f_half"`, `"mcc"` or
            `"kappa"`; `"closest"` to the top left corner; `"equal"` sensitivity and specificity;
            the lowest `"cost"`; `"sensitivity"` or `"specificity"`, the best cut-off that keeps
            that rate `at_least` a value; or a function of the arrays `tp`, `fn`, `fp` and `tn`,
            to be maximised, where NaN rules a cut-off out.
        at_least: The sensitivity or specificity to keep.
        cost_fn: The cost of a false negative; 1 if only `cost_fp` is given.
        cost_fp: The cost of a false positive; 1 if only `cost_fn` is given.
        prevalence: The prevalence where the test will be used, for the criterion and the table.
        level: The confidence level; by default the curve's.
        resamples: The number of bootstrap resamples.
        seed: One seed gives one result, on any number of threads.
        stratified: Whether resamples keep the class sizes. By default they do, unless the
            criterion depends on the sample's prevalence.

    Examples:
        >>> import rocwise as rw
        >>> curve = rw.roc("diagnosis", "texture", data=rw.breast_cancer(), positive="malignant")
        >>> best = rw.cutpoint(curve)
        >>> best.threshold
        >= 19.32 (95% CI 18.45 to 19.97)
        >>> best.corrected.sensitivity
        0.742 (95% CI 0.673 to 0.800)
    """
    require_thresholded(curve, "cutpoint")
    level = curve.options.level if level is None else level
    options = checked_options(level, "bootstrap", ["bootstrap"], resamples, seed, stratified)
    rule = checked_criterion(criterion, at_least, cost_fn, cost_fp, checked_prevalence(prevalence))
    result = Cutpoint(curve, options, CutpointSearch.of(curve._scored().tally, rule))
    if stratified:
        result._resampler()  # raises now, rather than when an interval is read
    return result
