"""The readers of one modality: their curves, their mean curve and their mean AUC."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from ...core.caching import cached
from ...core.errors import InputError
from ...core.estimate import UNIT, Estimate
from ...core.messages import Note
from ...core.options import Options
from ...core.sample import Sample
from ...inference.auc_interval import auc_interval
from ...inference.pivots import ExplicitLimits, Pivot, TransformedWald, Wald
from ...inference.protocols import JointEstimates
from ...inference.statistic import Statistic
from ...kernels.arrays import Array, Floats
from ...view.charts import Line, Mark, roc_space
from ...view.content import Fact, Field, Table, TidyRow, View
from ..curves.plots import DRAWN_POINTS, roc_line
from ..curves.result import Curve
from ..result import Charts, Result
from . import wording
from .anova import Anova, ErrorTerm

CURVES_CAPTION = (
    "Each reader's ROC curve (thin) and their mean (thick), whose area is the mean AUC."
)


@dataclass(frozen=True, eq=False, repr=False)
class Modality(Result):
    """One modality of a [`reader_study`][rocwise.reader_study], from its own readings alone.

    [`compare`][rocwise.compare] takes modalities of the same study. Its chart is `"curves"`.
    """

    _anova: Anova
    _place: int
    options: Options

    @property
    def name(self) -> str:
        """The modality's label."""
        return self._anova.readings.modalities[self._place]

    @property
    def is_algorithm(self) -> bool:
        """Whether this is the algorithm that a panel is compared with."""
        return self._anova.readings.has_algorithm and self._place == 0

    @property
    def auc(self) -> Estimate:
        """The mean of the readers' AUCs."""
        return self._auc.estimate

    @property
    def df(self) -> float:
        """The degrees of freedom of its interval."""
        return self._error.df

    @cached
    def curves(self) -> dict[str, Curve]:
        """Each reader's own curve, as [`roc`][rocwise.roc] gives it."""
        names = [self.name] if self.is_algorithm else self._anova.readings.readers
        return {
            name: Curve(replace(sample, name=name), self.options.of_curve())
            for name, sample in zip(names, self._samples, strict=False)
        }

    @property
    def fpr(self) -> Floats:
        """The false-positive rates of the mean curve."""
        return self._mean_curve[0, :]

    @property
    def tpr(self) -> Floats:
        """Its sensitivities."""
        return self._mean_curve[1, :]

    def view(self) -> View:
        kind = "modality " if self.name.isdecimal() else ""
        label = "AUC" if self.is_algorithm else "Mean AUC"
        readers = [(name, curve.auc) for name, curve in self.curves.items()]
        points = [
            Field("fpr", "False-positive rate", self.fpr),
            Field("tpr", "Sensitivity", self.tpr),
        ]
        return View(
            title=f"Readings of {self.name}",
            lead=wording.lead(self._anova),
            facts=[
                Fact("auc", label, self.auc, f"{self.auc.method} interval"),
                Fact("df", "Degrees of freedom", self.df),
            ],
            tables=[
                Table.of_rows("readers", "", {"reader": "Reader", "auc": "AUC"}, readers),
                Table("points", "Points of the mean curve", points, shown=False),
            ],
            notes=self.notes,
            summary=f"The {self._auc.label} of {kind}{self.name} was {self.auc}.",
            methods=list(wording.methods(self._anova, self.options.interval)),
        )

    def charts(self) -> Charts:
        return {"curves": lambda: roc_space(self._marks(0), CURVES_CAPTION)}

    def _marks(self, series: int) -> list[Mark]:
        """The readers' curves and their mean, in one colour."""
        lines = [] if self.is_algorithm else [roc_line(x.tally, "") for x in self._samples]
        return [
            *(replace(line, series=series, faint=True) for line in lines),
            Line(self.fpr, self.tpr, label=f"{self.name}: AUC {self.auc}", series=series),
        ]

    def _metrics(self) -> Sequence[str]:
        return ("auc",)

    def _measure(self, metric: str) -> Statistic:
        return self._auc

    def _restricted(self, keep: Array) -> Self:
        raise InputError("A reader study keeps all its cases. Leave cases out before the analysis.")

    def _joint(self, results: Sequence[Any], metric: str, paired: bool | None) -> JointEstimates:
        if any(result._anova is not self._anova for result in results) or paired is False:
            raise InputError(
                "Modalities are compared within one reader study, and so as paired. Give all their "
                "rows to one call of reader_study, and leave out paired."
            )
        variance, df = self._anova.error([result._place for result in results])
        same = variance == 0 and all(
            np.array_equal(ours.level, theirs.level)
            for result in results
            for ours, theirs in zip(self._samples, result._samples, strict=True)
        )
        # Under the model, differences vary as if the means were independent with this variance.
        return JointEstimates(
            results,
            variance * np.eye(len(results)),
            paired=True,
            method=wording.TEST,
            n=self._anova.readings.cases.rows.size,
            df=df,
            sources=wording.sources(self._anova),
            same_ranking=same,
            pooled=True,
        )

    def _notes(self) -> Iterator[Note]:
        return wording.notes(self._anova, [self._place])

    def _tidy_rows(self) -> Iterator[TidyRow]:
        yield from super()._tidy_rows()
        for reader, curve in self.curves.items():
            yield TidyRow.of(self.name, "auc", curve.auc)._replace(group=reader)

    @property
    def _samples(self) -> Sequence[Sample]:
        return self._anova.readings.samples[self._place]

    @cached
    def _error(self) -> ErrorTerm:
        return self._anova.error([self._place])

    @cached
    def _auc(self) -> Statistic:
        value = float(self._anova.aucs[self._place].mean())

        def score() -> Pivot:
            m, n = self._anova.readings.cases.effective_sizes
            readers = self._anova.effective_readers(self._place)
            pivot = auc_interval(value, self._error.variance, readers * m, readers * n)
            # Its limits without its guard, which `compare` would add to Obuchowski and Rockette's.
            limit = replace(pivot, df=self.df).limit
            return ExplicitLimits(
                value, pivot.se, limit, method="newcombe-panel", bounds=UNIT, df=self.df
            )

        def wald() -> Pivot:
            se = math.sqrt(self._error.variance)
            method = "wald" if self.df == math.inf else "t"
            return Wald(value, se, method=method, bounds=UNIT, df=self.df)

        def logit() -> Pivot:
            if not 0 < value < 1:
                return wald()
            method = "logit" if self.df == math.inf else "logit-t"
            return TransformedWald(value, wald().se, method=method, bounds=UNIT, df=self.df)

        return Statistic(
            label="AUC" if self._anova.readings.has_algorithm else "mean AUC",
            value=value,
            options=self.options,
            rows=None,
            bounds=UNIT,
            own=score,
            others={"wald": wald, "logit": logit},
            test="obuchowski-rockette",
        )

    @cached
    def _mean_curve(self) -> Floats:
        """The mean along lines of constant fpr + tpr, which favours neither axis.

        Its area is the mean AUC (Chen and Samuelson 2014), up to the thinning of long curves.
        """
        curves = [(x.tally.fpr, x.tally.tpr) for x in self._samples]
        sums = np.unique(np.concatenate([fpr + tpr for fpr, tpr in curves]))
        if len(sums) > DRAWN_POINTS // 2:
            sums = np.linspace(0, 2, DRAWN_POINTS // 2)
        points = [[np.interp(sums, x + y, x), np.interp(sums, x + y, y)] for x, y in curves]
        mean: Floats = np.mean(points, axis=0)
        return mean
