"""The reader study."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ...core.caching import cached
from ...core.columns import column
from ...core.errors import InputError
from ...core.estimate import Estimate
from ...core.options import Options, checked_options, choice
from ...core.sample import read_sample
from ...view.bibliography import HOLM_1979
from ...view.charts import Axis, Chart, Line, Mark, Points, roc_space
from ...view.content import Fact, Field, Method, P, Table, View
from ..comparison.api import compare
from ..comparison.joint_test import JointComparison
from ..comparison.result import Comparison
from ..result import Charts, Result
from . import wording
from .anova import Anova, CovarianceComponents
from .covariances import COVARIANCES
from .modality import CURVES_CAPTION, Modality
from .readings import line_up

_EFFECTS = ("random", "fixed")


@dataclass(frozen=True, eq=False, repr=False)
class ReaderStudy(Result):
    """The mean AUCs of modalities, as [`reader_study`][rocwise.reader_study] returns them.

    Its charts are `"curves"`, `"readers"` and `"difference"`. Its frame is each reading's AUC.

    Attributes:
        modalities: Each modality by name, with its mean AUC and its curves.
        comparison: Their comparison, or None for a single modality.
        by_label: Whether the modalities stand in the order of their labels, none being named.
    """

    _anova: Anova
    options: Options
    modalities: dict[str, Modality]
    comparison: Comparison | JointComparison | None
    by_label: bool

    @property
    def pairs(self) -> tuple[Comparison, ...]:
        """Every pair of modalities. Among three or more they share one error term."""
        if isinstance(self.comparison, JointComparison):
            return self.comparison.pairs
        return () if self.comparison is None else (self.comparison,)

    @property
    def difference(self) -> Estimate:
        """The first modality's mean AUC minus the second's. An algorithm comes first."""
        return self.pairs[0].difference if self.pairs else Estimate(math.nan)

    @property
    def p(self) -> float:
        """The test of the `alternative`; among three or more, of all being equal."""
        return math.nan if self.comparison is None else self.comparison.p

    @property
    def statistic(self) -> float:
        """t for two modalities, and F for more. Where `df` is infinite, t is z."""
        found = self.comparison
        if isinstance(found, JointComparison):
            return found.statistic / found.df if found.df else 0.0
        return math.nan if found is None else found.statistic

    @cached
    def df(self) -> float:
        """The degrees of freedom of the error term."""
        return self._anova.error(self._places).df

    @property
    def shown(self) -> bool | None:
        """Whether the interval shows non-inferiority or equivalence; None without a margin."""
        return self.pairs[0].shown if self.pairs else None

    @cached
    def components(self) -> CovarianceComponents:
        """The `error_variance`, `cov1`, `cov2` and `cov3`; with an algorithm, the panel's alone."""
        return self._anova.components([1] if self._anova.readings.has_algorithm else self._places)

    def view(self) -> View:
        anova, cases = self._anova, self._anova.readings.cases
        compared = None if self.comparison is None else self.comparison.view()
        views = {name: modality.view() for name, modality in self.modalities.items()}
        facts, tables = list(compared.facts if compared else ()), [self._means(), self._by_reader()]
        methods = list(wording.methods(anova, self.options.interval))
        if isinstance(self.comparison, JointComparison):
            facts = [
                Fact("statistic", "F", self.statistic),
                Fact(
                    "df",
                    "Degrees of freedom",
                    self.df,
                    f"of error; {self.comparison.df} of modalities",
                ),
                Fact("p", "p that all are equal", P(self.p)),
            ]
            tables.insert(1, self.comparison.frame())
            methods.append(Method("The p-values of pairs had Holm's adjustment.", [HOLM_1979]))
        names = list(self.modalities)
        return View(
            title="Reader study"
            + (f": {(' minus ' if len(names) == 2 else ', ').join(names)}" if compared else ""),
            lead=wording.lead(anova),
            facts=facts,
            tables=tables,
            data={
                **{key: getattr(self, key) for key in ("difference", "statistic", "df", "p")},
                "readers": anova.readers,
                "cases": anova.cases,
                "covariance": anova.covariance if anova.cases == "random" else None,
                "modalities": views,
                "components": self.components._asdict(),
                "n_readers": len(anova.readings.readers),
                "n_positive": cases.n_positive,
                "n_negative": cases.n_negative,
                "n_dropped": anova.readings.rows.n_dropped,
            },
            notes=self.notes,
            summary=" ".join(view.summary for view in (*views.values(), compared) if view),
            methods=methods,
        )

    def frame(self) -> Table:
        rows = [
            (name, reader, curve.auc)
            for name, modality in self.modalities.items()
            for reader, curve in modality.curves.items()
        ]
        labels = {"modality": "Modality", "reader": "Reader", "auc": "AUC"}
        return Table.of_rows("readings", "Readings", labels, rows)

    def charts(self) -> Charts:
        compared = {} if self.comparison is None else self.comparison.charts()
        return {"curves": self._curves_chart, "readers": self._readers_chart, **compared}

    @property
    def _places(self) -> range:
        return range(len(self.modalities))

    def _notes(self) -> Iterator[str]:
        yield from wording.notes(self._anova, self._places)
        if self.comparison is None:
            yield "There is one modality and no algorithm, so there is no difference to test."
        else:
            yield from self.comparison.notes
        if self.pairs and self.pairs[0].alternative == "non-inferiority" and self.by_label:
            first, second = self.modalities
            yield (
                f"This tests whether {first} is non-inferior to {second}, by the order of their "
                f"labels. For the reverse, give reference={first!r}."
            )

    def _means(self) -> Table:
        labels = ("", "AUC") if self._anova.readings.has_algorithm else ("Modality", "Mean AUC")
        rows = [(name, modality.auc) for name, modality in self.modalities.items()]
        return Table.of_rows("means", "", {"modality": labels[0], "auc": labels[1]}, rows)

    def _by_reader(self) -> Table:
        shown = {name: x for name, x in self.modalities.items() if not x.is_algorithm}
        fields = [
            Field(
                name,
                f"AUC in {name}" if len(shown) > 1 else "AUC",
                [c.auc for c in x.curves.values()],
            )
            for name, x in shown.items()
        ]
        return Table(None, "", [Field("reader", "Reader", self._anova.readings.readers), *fields])

    def _curves_chart(self) -> Chart:
        marks = [mark for x in self.modalities.values() for mark in x._marks(x._place)]
        return roc_space(marks, CURVES_CAPTION)

    def _readers_chart(self) -> Chart:
        places, means = list(self._places), [x.auc for x in self.modalities.values()]
        marks: list[Mark] = []
        for aucs in self._anova.aucs.T:
            marks += [
                Line(places, aucs, series=None),
                Points(places, aucs, series=None, faint=True),
            ]
        limits = [mean.low for mean in means], [mean.high for mean in means]
        marks.append(Points(places, [mean.value for mean in means], y_range=limits))
        x = Axis("", (-0.5, len(places) - 0.5), ticks=dict(enumerate(self.modalities)))
        caption = "Each reader's AUC (grey), and their mean with its confidence interval."
        return Chart(x, Axis("AUC"), marks, caption=caption)


def reader_study(
    truth: Any,
    score: Any,
    *,
    reader: Any,
    case: Any,
    modality: Any = None,
    algorithm: Any = None,
    reference: Any = None,
    data: Any = None,
    positive: Any = None,
    negative: Any = None,
    direction: str = "higher",
    covariance: str = "jackknife",
    readers: str = "random",
    cases: str = "random",
    alternative: str = "two-sided",
    margin: float | None = None,
    missing: str = "raise",
    level: float = 0.95,
    interval: str | None = None,
) -> ReaderStudy:
    """Compare the mean AUCs of readers who each scored the same cases in every modality.

    The method is Obuchowski and Rockette's (1995), with Hillis' (2007) degrees of freedom. By
    default the findings extend to other readers and other cases like these. A large p does not
    show that two modalities are alike: for that, test at a margin.

    Args:
        truth: Each row's label, as for [`roc`][rocwise.roc]. A row is one reading of one case.
        score: Each row's rating or score.
        reader: Who read it.
        case: Which case was read.
        modality: In which way it was read. Modalities are taken in the order of their labels.
        algorithm: In place of `modality`: the one reader to compare with the mean of the others.
        reference: The modality to put last, so that differences are the others minus it.
        data: A pandas, Polars or Arrow frame, or a dict of columns.
        positive: The label, or labels, of the condition.
        negative: The label, or labels, of its absence.
        direction: `"higher"` or `"lower"`: which scores point to the condition.
        covariance: Of the AUCs over cases: `"jackknife"`, `"delong"` or `"unbiased"`.
        readers: `"random"`, or `"fixed"` for findings on these readers alone.
        cases: `"random"`, or `"fixed"` for findings on these cases alone.
        alternative: For two modalities: `"two-sided"`; `"greater"` or `"less"`, of the first; or
            with a `margin`, `"non-inferiority"` of the first or `"equivalence"`.
        margin: The largest difference in AUC that does not matter, above 0.
        missing: `"raise"`, or `"drop"` to leave out rows with a missing value. What is left must
            still have no gaps.
        level: The confidence level.
        interval: Of each mean AUC: `"score"`, the default, or `"wald"` for the mean ± t·SE, which
            is too narrow near 1 but is the one for fixed cases.

    Raises:
        InputError: If the input cannot be used. For a design with gaps, the message names them.

    Examples:
        >>> import numpy as np, rocwise as rw
        >>> random = np.random.default_rng(0)  # 2 modalities, 5 readers and 80 cases, simulated
        >>> modality, reader, case = np.indices((2, 5, 80)).reshape(3, -1)
        >>> truth = case < 40
        >>> score = truth * (2 - modality) + random.normal(size=80)[case] + random.normal(size=800)
        >>> rw.reader_study(truth, score, reader=reader, modality=modality, case=case).difference
        0.219 (95% CI 0.179 to 0.259)
    """
    _check_design(covariance, readers, cases, interval)
    interval = interval or ("score" if cases == "random" else "wald")
    options = checked_options(level, interval, ("score", "wald"))
    if modality is not None and algorithm is not None:
        raise InputError(
            "algorithm= and modality= cannot both apply: an algorithm is compared with the readers "
            "of one modality. Keep that modality's rows, and leave modality out."
        )
    if modality is None and reference is not None:
        raise InputError("reference names a modality. Give modality= too, or leave it out.")
    who, which = column(reader, "reader", data), column(case, "case", data)
    how = None if modality is None else column(modality, "modality", data)
    whole = read_sample(
        truth,
        score,
        data=data,
        positive=positive,
        negative=negative,
        direction=direction,
        missing=missing,
        also=[who, which, *([how] if how else [])],
    )
    readings = line_up(whole, who, which, how, algorithm, reference)
    if readers == "random" and len(readings.readers) < 2:
        raise InputError(
            "One reader cannot show how readers vary. Add readers, or ask for readers='fixed'."
        )
    anova = Anova(readings, covariance, readers, cases)
    each = {name: Modality(anova, i, options) for i, name in enumerate(readings.modalities)}
    comparison = _compared([*each.values()], alternative, margin)
    return ReaderStudy(anova, options, each, comparison, algorithm is None and reference is None)


def _check_design(covariance: str, readers: str, cases: str, interval: str | None) -> None:
    choice("covariance", covariance, COVARIANCES)
    choice("readers", readers, _EFFECTS)
    if choice("cases", cases, _EFFECTS) == "fixed":
        if readers == "fixed":
            raise InputError("With fixed readers and fixed cases nothing varies. Leave one random.")
        if covariance != "jackknife" or interval == "score":
            given = "interval='score'" if interval == "score" else f"covariance={covariance!r}"
            raise InputError(f"{given} cannot apply: fixed cases do not vary. Leave it out.")


def _compared(
    modalities: list[Modality], alternative: str, margin: float | None
) -> Comparison | JointComparison | None:
    if len(modalities) != 2 and (alternative != "two-sided" or margin is not None):
        raise InputError(
            f"alternative and margin apply to two modalities, not {len(modalities)}. Give the rows "
            "of two, or leave them out."
        )
    if len(modalities) == 1:
        return None
    first, second, *others = modalities
    return compare(first, second, *others, alternative=alternative, margin=margin)
