"""The bivariate model with a study-level covariate."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ...core.caching import Record, cached
from ...core.distributions import chi_square_p
from ...core.errors import plural
from ...core.estimate import Estimate
from ...core.messages import Note
from ...kernels.arrays import Floats
from ...view.charts import Axis, Chart, Line, Mark, Points, Region, roc_space
from ...view.content import Fact, Method, P, Table, TidyRow, View
from ...view.wording import p_text
from ..result import Charts, Result
from . import plots, wording
from .maximum_likelihood import BivariateFit, has_room_for_correlation, maximum
from .model import BivariateModel
from .studies import RATES, Studies


class RatePair(NamedTuple):
    """An estimate for each rate."""

    sensitivity: Estimate
    specificity: Estimate


@dataclass(frozen=True, eq=False)
class StudyCovariate(Record):
    """Each study's number, or where there are `groups` its place among them."""

    name: str
    values: Floats
    groups: tuple[str, ...] = ()

    def rows(self, values: Floats) -> Floats:
        """The design at these values. A number is standardised, to keep the fit well scaled."""
        if self.groups:
            terms = values[:, None] == np.arange(1, len(self.groups))
        else:
            terms = (values - self.values.mean()) / self.values.std()
        return np.column_stack([np.ones(len(values)), terms])

    @cached
    def design(self) -> Floats:
        """Studies × terms."""
        return self.rows(self.values)


@dataclass(frozen=True, eq=False, repr=False)
class MetaRegression(Result):
    """How sensitivity and specificity change with a covariate. Its chart is `"covariate"`.

    One between-study covariance serves all studies. Studies were not randomised to the covariate,
    so whatever else differs between them may be the cause.

    Attributes:
        n_dropped: The pooled studies that lack the covariate, and are left out of this model alone.
    """

    _studies: Studies
    _model: BivariateModel
    _covariate: StudyCovariate
    _fit: BivariateFit
    n_dropped: int = 0

    @property
    def n_studies(self) -> int:
        """The number of studies in this model."""
        return len(self._studies)

    @cached
    def groups(self) -> dict[str, RatePair]:
        """Each group's pooled rates. Empty for a numeric covariate."""
        names, rate = self._covariate.groups, self._model.sampling(self._covariate.design).rate
        rows = self._covariate.rows(np.arange(len(names), dtype=float))
        return {name: self._at(row, rate) for name, row in zip(names, rows, strict=True)}

    @cached
    def effects(self) -> dict[str, RatePair]:
        """The change in each logit: of each group from the first, or for one unit of a number."""
        covariate = self._covariate
        linear = self._model.sampling(covariate.design).linear
        names = [f"{name} − {covariate.groups[0]}" for name in covariate.groups[1:]]
        rows = np.eye(covariate.design.shape[1])[1:] / (1 if names else covariate.values.std())
        terms = names or ["Each unit"]
        return {term: self._at(row, linear) for term, row in zip(terms, rows, strict=True)}

    @property
    def between(self) -> Floats:
        """The between-study covariance matrix of the two logits that the covariate leaves."""
        return self._fit.between

    @cached
    def statistic(self) -> float:
        """Twice the log likelihood ratio, by maximum likelihood whatever the estimator."""
        model, design = replace(self._model, estimator="ml"), self._covariate.design
        correlated = has_room_for_correlation(design)
        full, plain = (
            maximum(model.likelihood(self._studies, x), x, correlated=correlated)
            for x in (design, design[:, :1])
        )
        if full is None or plain is None:
            return math.nan
        return max(2 * (full.log_likelihood - plain.log_likelihood), 0.0)

    @property
    def df(self) -> int:
        """The number of coefficients that the covariate adds."""
        return 2 * (int(self._covariate.design.shape[1]) - 1)

    @cached
    def p(self) -> float:
        """The test that neither rate changes: by the F of Wilks' Λ, or for Wald by chi-square."""
        if self._model.interval == "wald":
            return chi_square_p(self.statistic, self.df)
        count, terms = self._covariate.design.shape
        error_df = 2 * (count - terms - 1)
        return chi_square_p(error_df * math.expm1(self.statistic / (2 * count)), self.df, error_df)

    def view(self) -> View:
        name = self._covariate.name
        wilks = "the F distribution of Wilks' Λ, as implemented in rocwise"
        scale = "chi-square" if self._model.interval == "wald" else wilks
        pooled = self.n_studies + self.n_dropped
        among = f" in the {self.n_studies:,} studies that report it" if self.n_dropped else ""
        return View(
            title=f"Accuracy by {name}",
            lead=f"{self.n_studies:,} of {pooled:,} studies" if self.n_dropped else "",
            facts=[
                Fact("statistic", "Likelihood ratio", self.statistic),
                Fact("df", "Degrees of freedom", self.df),
                Fact("p", "p that neither rate changes", P(self.p)),
            ],
            tables=list(self._tables()),
            data={
                "covariate": name,
                "between": self.between,
                "simplified": self._fit.simplified,
                "n_studies": self.n_studies,
                "n_dropped": self.n_dropped,
            },
            notes=self.notes,
            summary=f"The test for a change in accuracy with {name}{among} gave {p_text(self.p)}.",
            methods=[
                Method(
                    f"The covariate {name} entered the means of both logits{among}, with a common "
                    "between-study covariance, and was tested by the likelihood ratio, referred "
                    f"to {scale}."
                )
            ],
        )

    def charts(self) -> Charts:
        return {"covariate": self._groups_chart if self.groups else self._trend_chart}

    def _at(self, row: Floats, estimate: Callable[[float, float], Estimate]) -> RatePair:
        """`estimate(logit, se)` of each rate, at a row of the design."""
        logits, covariance = self._fit.at(row)
        return RatePair(*map(estimate, logits, np.sqrt(covariance.diagonal())))

    def _tidy_rows(self) -> Iterator[TidyRow]:
        row = partial(TidyRow.of, self.view().title)
        yield from (row("statistic", self.statistic, self.p), row("df", self.df))
        for scale, pairs in (("", self.groups), ("logit_", self.effects)):
            for group, pair in pairs.items():
                for rate, estimate in pair._asdict().items():
                    yield row(scale + rate, estimate)._replace(group=group)

    def _tables(self) -> Iterator[Table]:
        if self.groups:
            sizes = np.bincount(self._covariate.values.astype(int)).tolist()
            labels = {"group": "", "n_studies": "Studies"} | {x: x.capitalize() for x in RATES}
            rows = zip(self.groups.items(), sizes, strict=True)
            yield Table.of_rows("groups", "", labels, ((x, n, *pair) for (x, pair), n in rows))
        labels = {"term": "Change in"} | {f"logit_{x}": f"logit {x}" for x in RATES}
        yield Table.of_rows("effects", "", labels, ((x, *pair) for x, pair in self.effects.items()))

    def _notes(self) -> Iterator[Note]:
        if self.n_dropped:
            yield Note(
                "missing-covariate",
                f"The meta-regression leaves out {plural(self.n_dropped, 'study', 'studies')} "
                f"without a value of {self._covariate.name}. The overall estimates use all "
                f"{self.n_studies + self.n_dropped:,}.",
            )
        subject = f"With {self._covariate.name}"
        yield from (note.about(subject) for note in wording.fit_notes(self._fit))
        if math.isnan(self.statistic):
            yield Note(
                "undefined-test",
                "The covariate's test is undefined: one of its two models has no maximum.",
            )

    def _groups_chart(self) -> Chart:
        covariate, rates = self._covariate, self._studies.rates
        sampling = self._model.sampling(covariate.design)
        marks: list[Mark] = []
        for place, (name, (sensitivity, specificity)) in enumerate(self.groups.items()):
            own = covariate.values == place
            region = sampling.region(*self._fit.at(covariate.design[own][0]))
            marks += [
                Region(*region, series=place),
                Points(1 - rates[1, own], rates[0, own], series=place, faint=True),
                Points([1 - specificity.value], [sensitivity.value], label=name, series=place),
            ]
        caption = (
            f"Studies (faint) by {covariate.name}, with each group's summary point and "
            "its confidence region."
        )
        return roc_space(marks, caption)

    def _trend_chart(self) -> Chart:
        from scipy.special import expit

        values, areas = self._covariate.values, plots.symbol_areas(self._studies)
        grid = np.linspace(values.min(), values.max(), 101)
        fitted = expit(self._fit.coefficients @ self._covariate.rows(grid).T)
        marks: list[Mark] = []
        for place, rate in enumerate(RATES):
            marks += [
                Points(values, self._studies.rates[place], sizes=areas, hollow=True, series=place),
                Line(grid, fitted[place], label=rate.capitalize(), series=place),
            ]
        caption = f"Each study's rates against {self._covariate.name}, with the fitted trends."
        return Chart(Axis(self._covariate.name), Axis("Rate", (0, 1)), marks, caption=caption)
