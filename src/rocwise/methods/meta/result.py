"""The result of pooling two-by-two tables."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from ...core.caching import cached
from ...core.columns import column
from ...core.errors import InputError
from ...core.estimate import Estimate, percent
from ...core.messages import Note
from ...kernels.arrays import Floats
from ...view.charts import Chart, Line, Panels, Points, Region, roc_space
from ...view.content import Fact, Field, Table, TidyRow, View
from ..result import Charts, Result
from . import plots, sroc, wording
from .funnel import FunnelTest
from .intervals import PredictionInterval, SamplingDistribution
from .maximum_likelihood import BivariateFit
from .model import BivariateModel
from .regression import MetaRegression
from .studies import RATES, Studies

_LABELS = {
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
    "lr_positive": "Positive likelihood ratio",
    "lr_negative": "Negative likelihood ratio",
    "dor": "Diagnostic odds ratio",
    "auc": "Area under the summary curve",
}


class Heterogeneity(NamedTuple):
    """The variation of one rate between studies.

    Attributes:
        sd: The between-study standard deviation of its logit.
        i2: That variance's share of a typical study's total (Zhou and Dendukuri 2014).
    """

    sd: float
    i2: float
    prediction: PredictionInterval


@dataclass(frozen=True, eq=False, repr=False)
class MetaAnalysis(Result):
    """Pooled accuracy, as [`meta_analysis`][rocwise.meta_analysis] returns it.

    Its charts are `"sroc"`, `"forest"`, `"funnel"` and, with a covariate, `"covariate"`. Its
    further tables are `"studies"` and `"heterogeneity"`.

    Attributes:
        regression: The model with the covariate, if one was given. All else leaves it out.
    """

    _studies: Studies
    _model: BivariateModel
    _fit: BivariateFit
    regression: MetaRegression | None = None

    @cached
    def sensitivity(self) -> Estimate:
        """The sensitivity of the median study."""
        return self._sampling.rate(self.logits[0], math.sqrt(self.covariance[0, 0]))

    @cached
    def specificity(self) -> Estimate:
        """The specificity of the median study."""
        return self._sampling.rate(self.logits[1], math.sqrt(self.covariance[1, 1]))

    @cached
    def lr_positive(self) -> Estimate:
        """The positive likelihood ratio at the summary point."""
        se, sp = self.sensitivity.value, self.specificity.value
        return self._ratio(math.log(se / (1 - sp)), [1 - se, sp])

    @cached
    def lr_negative(self) -> Estimate:
        """The negative likelihood ratio at the summary point."""
        se, sp = self.sensitivity.value, self.specificity.value
        return self._ratio(math.log((1 - se) / sp), [-se, sp - 1])

    @cached
    def dor(self) -> Estimate:
        """The diagnostic odds ratio at the summary point."""
        return self._ratio(self.logits.sum(), [1, 1])

    @cached
    def auc(self) -> Estimate:
        """The area under the whole summary curve, most of which may lie beyond any study."""
        area = sroc.delta_area if self._model.conventional else sroc.area
        return area(self._fit, self._sampling)

    @property
    def logits(self) -> Floats:
        """The mean logits of sensitivity and specificity."""
        return self._fit.coefficients[:, 0]

    @property
    def covariance(self) -> Floats:
        """The covariance matrix of those two estimates, as the model gives it."""
        return self._fit.covariance[:2, :2]

    @cached
    def between(self) -> Floats:
        """The between-study covariance matrix of the two logits."""
        return self._fit.between

    @property
    def correlation(self) -> float:
        """Their correlation, which differing thresholds make negative. NaN if not estimated."""
        if self._fit.simplified:
            return math.nan
        return float(self.between[0, 1] / np.sqrt(self.between.diagonal().prod()))

    @cached
    def heterogeneity(self) -> dict[str, Heterogeneity]:
        """The variation between studies of `"sensitivity"` and of `"specificity"`."""
        found = {}
        for i, rate in enumerate(RATES):
            logit, between = float(self.logits[i]), float(self.between[i, i])
            # The mean of 1/(n·p·q) over normal logits is 2(1 + exp(τ²/2)·cosh μ)/n.
            shrunk = math.exp(-between / 2)
            within = 2 * (shrunk + math.cosh(logit)) * float(np.mean(1 / self._studies.sizes[i]))
            prediction = self._sampling.prediction(logit, between, self.covariance[i, i])
            i2 = between * shrunk / (between * shrunk + within)
            found[rate] = Heterogeneity(math.sqrt(between), i2, prediction)
        return found

    @cached
    def hsroc(self) -> sroc.Hsroc:
        """The same fit as Rutter and Gatsonis' accuracy, threshold, shape and two variances."""
        return sroc.hsroc(self._fit)

    @cached
    def funnel(self) -> FunnelTest:
        """The tests of funnel asymmetry: do small studies report other accuracy?"""
        return FunnelTest(self._studies, self._model.level, self._model.conventional)

    @cached
    def fpr(self) -> Floats:
        """False-positive rates along the summary curve, over the studies' range alone."""
        start, end = sroc.span(self._fit, self._studies.rates)
        # Closer together near 0, where the curve is steep.
        return start + (end - start) * np.linspace(0, 1, 101) ** 2

    @cached
    def tpr(self) -> Floats:
        """The summary curve's sensitivity at each of those."""
        return sroc.heights(self._fit, self.fpr)

    @property
    def n_studies(self) -> int:
        """The number of studies pooled."""
        return len(self._studies)

    @property
    def n_dropped(self) -> int:
        """The number left out for a missing value."""
        return self._studies.rows.n_dropped

    def sensitivity_at(self, fpr: Any) -> Floats:
        """The summary curve's sensitivity at false-positive rates from 0 to 1."""
        rates = column(np.atleast_1d(fpr), "fpr").numbers()
        if len(wrong := rates[~((rates >= 0) & (rates <= 1))]):
            raise InputError(f"fpr holds {wrong[0]:g}. Give rates from 0 to 1.")
        return sroc.heights(self._fit, rates).reshape(np.shape(fpr))

    def confidence_region(self) -> tuple[Floats, Floats]:
        """The outline of the summary point's region: false-positive rates and sensitivities."""
        return self._sampling.region(self.logits, self.covariance)

    def prediction_region(self) -> tuple[Floats, Floats]:
        """The outline of the region for a new study's true point, likewise."""
        return self._sampling.prediction_region(self.logits, self.between, self.covariance)

    def view(self) -> View:
        model, (cases, controls) = self._model, self._studies.sizes.sum(axis=1).astype(int).tolist()
        parts = {key: part.view() for key, part in self._parts.items()}
        ranges = [spread.prediction for spread in self.heterogeneity.values()]
        summary = (
            f"Over {self.n_studies:,} studies, the pooled sensitivity was {self.sensitivity} and "
            f"the pooled specificity {self.specificity}. The {percent(model.level)} prediction "
            f"intervals for a new study were {ranges[0]} and {ranges[1]}."
        )
        return View(
            title=f"Meta-analysis of {self.n_studies:,} studies",
            lead=f"{cases:,} positive, {controls:,} negative; bivariate {model.method} model; "
            f"{model.interval} intervals",
            facts=[
                *(Fact(key, label, getattr(self, key)) for key, label in _LABELS.items()),
                Fact("correlation", "Between-study correlation", self.correlation),
            ],
            tables=[self._spread_table(), self._hsroc_table(), self._study_table()],
            parts=parts,
            data={
                **vars(model),
                **{key: getattr(self, key) for key in ("logits", "covariance", "between")},
                "hsroc": self.hsroc._asdict(),
                "log_likelihood": self._fit.log_likelihood,
                "simplified": self._fit.simplified,
                "n_studies": self.n_studies,
                "n_positive": cases,
                "n_negative": controls,
                "n_dropped": self.n_dropped,
            },
            notes=self.notes,
            summary=" ".join([summary, *(part.summary for part in parts.values())]),
            methods=[
                *wording.methods(model, self._studies, self._fit),
                *(method for part in parts.values() for method in part.methods),
            ],
        )

    def charts(self) -> Charts:
        theirs = {k: make for part in self._parts.values() for k, make in part.charts().items()}
        return {"sroc": self._sroc_chart, "forest": self._forest_chart, **theirs}

    @property
    def _parts(self) -> dict[str, MetaRegression | FunnelTest]:
        parts: dict[str, Any] = {"regression": self.regression, "funnel": self.funnel}
        return {key: part for key, part in parts.items() if part is not None}

    @cached
    def _sampling(self) -> SamplingDistribution:
        return self._model.sampling(np.ones((self.n_studies, 1)))

    def _ratio(self, log: float, gradient: list[float]) -> Estimate:
        return self._sampling.ratio(log, math.sqrt(np.dot(gradient, self.covariance @ gradient)))

    def _conventional(self) -> Self:
        model = replace(self._model, interval="wald", conventional=True)
        regression = self.regression and replace(self.regression, _model=model)
        return replace(self, _model=model, regression=regression)

    def _main_estimates(self) -> Mapping[str, Estimate]:
        return {f"pooled {rate}": getattr(self, rate) for rate in RATES}

    def _notes(self) -> Iterator[Note]:
        yield from self._studies.notes()
        yield from wording.correction_notes(self._model, self._studies)
        yield from wording.fit_notes(self._fit)
        if not self.between.diagonal().all():
            yield Note(
                "symmetric-curve",
                "The summary curve's shape cannot be estimated, so it is drawn symmetric.",
            )
        if self.dor.value < 1:
            yield Note(
                "worse-than-chance",
                "The pooled test does worse than chance. Check that no two columns are swapped.",
            )
        if np.isnan(self._studies.odds_ratios).any():
            yield Note(
                "undefined-odds-ratio",
                "A study that called everyone positive, or everyone negative, has no odds ratio.",
            )
        for part in self._parts.values():
            yield from part._notes()

    def _tidy_rows(self) -> Iterator[TidyRow]:
        studies, title = self._studies, self.view().title
        row = partial(TidyRow.of, title)
        yield from (row(key, getattr(self, key)) for key in (*_LABELS, "correlation"))
        for place, (rate, (sd, i2, prediction)) in enumerate(self.heterogeneity.items()):
            yield from (row(f"{rate}_sd", sd), row(f"{rate}_i2", i2))
            yield row(f"{rate}_prediction", Estimate(getattr(self, rate).value, *prediction))
            own = zip(
                studies.distinct_names, studies.estimates(place, self._model.level), strict=True
            )
            yield from (row(rate, estimate)._replace(group=study) for study, estimate in own)
        for key, part in self._parts.items():
            yield from (
                x._replace(result=title, figure=f"{key}.{x.figure}") for x in part._tidy_rows()
            )

    def _spread_table(self) -> Table:
        labels = {"rate": "", "sd": "SD of logits", "i2": "I²"}
        labels |= {"prediction_low": "A new study: from", "prediction_high": "to"}
        rows = [(rate, x.sd, x.i2, *x.prediction) for rate, x in self.heterogeneity.items()]
        title = f"Between studies, with {percent(self._model.level)} prediction intervals"
        return Table.of_rows("heterogeneity", title, labels, rows)

    def _hsroc_table(self) -> Table:
        labels = ("Accuracy Λ", "Threshold Θ", "Shape β", "Var(accuracy)", "Var(threshold)")
        columns = dict(zip(self.hsroc._fields, labels, strict=True))
        return Table.of_rows(None, "HSROC parameters", columns, [self.hsroc])

    def _study_table(self) -> Table:
        studies, level = self._studies, self._model.level
        (tp, tn), (fn, fp) = studies.right.astype(np.int64), studies.wrong.astype(np.int64)
        cells = {"tp": tp, "fn": fn, "fp": fp, "tn": tn}
        fields = [
            Field("study", "Study", studies.names),
            *(Field(key, key.upper(), counts) for key, counts in cells.items()),
            *(Field(x, x.capitalize(), studies.estimates(i, level)) for i, x in enumerate(RATES)),
            Field("dor", "DOR", studies.odds_ratios),
        ]
        return Table("studies", "Studies", fields)

    def _sroc_chart(self) -> Chart:
        (sensitivity, specificity), level = self._studies.rates, percent(self._model.level)
        areas, point = plots.symbol_areas(self._studies), self.sensitivity.value
        marks = [
            Points(1 - specificity, sensitivity, sizes=areas, hollow=True, label="Study"),
            Line(self.fpr, self.tpr, label="Summary curve"),
            Points([1 - self.specificity.value], [point], label="Summary point", series=1),
            Region(*self.confidence_region(), label=f"{level} confidence region", series=1),
            Line(
                *self.prediction_region(), "dashed", label=f"{level} prediction region", series=None
            ),
        ]
        caption = (
            "Summary ROC plot. Larger circles are larger studies, and the curve stays within "
            "their range. The confidence region is for the summary point, and the "
            "prediction region for the true accuracy in a new study."
        )
        return roc_space(marks, caption)

    def _forest_chart(self) -> Panels:
        left, right = (
            plots.pooled_forest(
                rate.capitalize(),
                self._studies.names,
                self._studies.estimates(i, self._model.level),
                getattr(self, rate),
                self.heterogeneity[rate].prediction,
            )
            for i, rate in enumerate(RATES)
        )
        caption = (
            "Each study's sensitivity and specificity with Wilson's intervals, the pooled "
            "estimates, and the prediction intervals for a new study."
        )
        return Panels([left, right], 2, caption)
