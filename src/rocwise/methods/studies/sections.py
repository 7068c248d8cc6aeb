"""The sections of a study, in the order of STARD 2015 and TRIPOD+AI."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ...core.estimate import Estimate, percent
from ...core.messages import Note
from ...view.charts import Panels, Picture, forest
from ...view.content import Method, Table, TidyRow, View
from ...view.wording import share_text
from ..comparison.result import Comparison
from ..curve_sets.curve_set import CurveSet
from ..curve_sets.sections import CurveSection
from ..curves.bands import band
from ..curves.result import Curve
from ..cutoffs.result import Cutpoint
from ..findings import Section
from ..imbalance.sections import PrecisionSection
from ..result import Charts
from ..tables.result import TwoByTwo

Figures = Iterable[tuple[str, Picture]]


class Discrimination(CurveSection):
    """The curves with their bands."""

    def shown(self, *, report: bool = False) -> View:
        view = super().shown()
        if report and isinstance(self.comparison, Comparison) and not self.comparison.notes:
            # On the same rows, its table of AUCs would repeat the one above it.
            return replace(view, parts={"comparison": replace(self.comparison.view(), tables=())})
        return view

    def methods(self) -> Sequence[Method]:
        return [*super().methods(), *band(self._first).view().methods]

    def figures(self) -> Figures:
        return [("roc", self.charts()["band"]())]


@dataclass(frozen=True, eq=False, kw_only=True)
class Distributions(Section):
    """Each score's histogram by class."""

    curves: Sequence[Curve]

    def record(self) -> Mapping[str, Any]:
        return {}

    def figures(self) -> Figures:
        return [("scores", curve.charts()["scores"]()) for curve in self.curves]


class ChosenCutoffs(Section):
    """The cut-offs that were chosen on these rows. The next section has their whole tables."""

    illustrated_by = ()

    def preface(self) -> tuple[str, str]:
        text = (
            "No cut-off was fixed in advance, so each was chosen on these rows, by Youden's index. "
            "The corrected rates allow for that. The others are apparent, and flatter it."
        )
        return (text, "Exploratory") if self.results else ("", "")

    def shown(self, *, report: bool = False) -> View:
        views = {name: replace(x, tables=x.tables[:1]) for name, x in self.views.items() if report}
        return View(title="", parts={self.key: views})

    def plain_words(self) -> Iterable[str]:
        return ()


@dataclass(frozen=True, eq=False)
class CutoffTables(Section):
    """Each score's 2×2 table at its cut-off.

    Attributes:
        predictive: The same at a stated prevalence.
    """

    chosen: Mapping[str, Cutpoint] = field(default_factory=dict)
    predictive: Mapping[str, TwoByTwo] = field(default_factory=dict)
    prespecified: bool = False

    detailed = True
    illustrated_by = ()

    def rates(self, name: str) -> Any:
        """The sensitivity and specificity to expect: corrected, if the cut-off was chosen here."""
        return self.chosen[name].corrected if name in self.chosen else self.results[name]

    def preface(self) -> tuple[str, str]:
        text = "The cut-off was stated to have been fixed in advance."
        return (text, "Prespecified") if self.prespecified else ("", "")

    def tables(self) -> Sequence[Table]:
        rows = [
            (name, table.rule, self.rates(name).sensitivity, self.rates(name).specificity)
            for name, table in self.results.items()
        ]
        labels = {"score": "Score", "rule": "Positive when", "sensitivity": "Sensitivity"}
        title = f"At the {'prespecified ' * self.prespecified}cut-off"
        if self.chosen:
            title = "At an exploratory cut-off, corrected for its having been chosen on these rows"
        return [Table.of_rows("cutoffs", title, labels | {"specificity": "Specificity"}, rows)]

    def record(self) -> Mapping[str, Any]:
        return {**super().record(), "cutoffs": self.tables()[0]}

    def notes(self) -> Mapping[str, Sequence[Note]]:
        return {name: x for name, x in super().notes().items() if name not in self.chosen}

    def summary(self) -> str:
        return " ".join(x.summary for name, x in self.views.items() if name not in self.chosen)

    def plain_words(self) -> Iterator[str]:
        for name, table in self.results.items():
            rates, chosen, at = (
                self.rates(name),
                name in self.chosen,
                self.predictive.get(name, table),
            )
            start = f"At the {'prespecified ' * self.prespecified}cut-off, {table.label}, it finds"
            if chosen:
                start = (
                    f"At the cut-off that suits these data best, {table.label}, expect it to find"
                )
            yield (
                f"{start} {_range(rates.sensitivity)} of those with the condition, and "
                f"{'to clear' if chosen else 'clears'} {_range(rates.specificity)} of those "
                f"without. Where {share_text(at.prevalence.value)} have the condition"
                f"{'' if self.predictive else ', as here'}, {share_text(at.ppv.value)} of its "
                f"positive and {share_text(at.npv.value)} of its negative results would be right"
                f"{', on the apparent rates' if chosen else ''}."
            )

    def methods(self) -> Sequence[Method]:
        # The tables at a stated prevalence name every method that the plain ones do.
        own = () if self.predictive else super().methods()
        return [*own, *([Method("Cut-offs were prespecified.")] if self.prespecified else [])]


@dataclass(frozen=True, eq=False)
class PredictiveValues(Section):
    """The tables at a stated prevalence, if there is one, and every prevalence in a figure."""

    observed: Mapping[str, TwoByTwo] = field(default_factory=dict)

    def preface(self) -> tuple[str, str]:
        text = (
            "How often a result is right depends on how common the condition is, so the sample's "
            "predictive values hold only where the prevalence is the sample's."
        )
        return text, ""

    def tables(self) -> Sequence[Table]:
        return [
            x._metrics_table(["ppv", "npv"], f"{x.label}, at a prevalence of {_prevalence(x)}")
            for x in self.results.values()
        ]

    def notes(self) -> Mapping[str, Sequence[Note]]:
        return {}

    def summary(self) -> str:
        return " ".join(
            f"At a prevalence of {_prevalence(x)}, {x.label} had a positive predictive "
            f"value of {x.ppv} and a negative predictive value of {x.npv}."
            for x in self.results.values()
        )

    def plain_words(self) -> Iterable[str]:
        return ()

    def figures(self) -> Figures:
        tables = (self.results or self.observed).values()
        return [("predictive-values", table.charts()["predictive"]()) for table in tables]


class StudyPrecision(PrecisionSection):
    """Precision and recall, which a study reports without leading with them."""

    def shown(self, *, report: bool = False) -> View:
        return View(title="", tables=self.tables() if report else ())

    def notes(self) -> Mapping[str, Sequence[Note]]:
        return {}

    def plain_words(self) -> Iterable[str]:
        return ()

    def figures(self) -> Figures:
        return [("precision-recall", self.picture("curve"))]


@dataclass(frozen=True, eq=False, kw_only=True)
class SubgroupTables(Section):
    """Each group's table at the cut-off of the whole sample, by score and then by label."""

    roc: CurveSet
    overall: Mapping[str, TwoByTwo]
    groups: Mapping[str, Mapping[str, TwoByTwo]]

    def table(self, name: str) -> Table:
        """One score's estimates in each group."""
        labels = {"group": f"{self.roc.by}", "n_positive": "Positive", "n_negative": "Negative"}
        labels |= {"sensitivity": "Sensitivity", "specificity": "Specificity", "auc": "AUC"}
        rows = []
        for label, table in self.groups[name].items():
            curve = self.roc.groups[label].curves[name]
            sizes = curve.n_positive, curve.n_negative
            rows.append((label, *sizes, table.sensitivity, table.specificity, curve.auc))
        return Table.of_rows("subgroups", f"{self.overall[name].label}, by group", labels, rows)

    def forest(self, name: str) -> Panels:
        """One score's sensitivity, specificity and AUC in each group, against those overall."""
        table, charts = self.overall[name], []
        overall = table.sensitivity, table.specificity, self.roc.curves[name].auc
        groups, _, _, *columns = self.table(name).fields
        for column, in_all in zip(columns, overall, strict=True):
            labels = (f"{groups.label}: {x}" for x in groups.values)
            rows = dict(zip(labels, column.values, strict=True)) | {"All": in_all}
            charts.append(forest(rows, column.label, [in_all.value]))
        caption = f"Subgroups at one shared cut-off, {table.label}. Dotted: all rows together."
        return Panels(charts, columns=1, caption=caption)

    def tables(self) -> Sequence[Table]:
        return [*map(self.table, self.groups)]

    def record(self) -> Mapping[str, Any]:
        return {self.key: {name: self.table(name) for name in self.groups}}

    def tidy_rows(self, prefix: str) -> Iterator[TidyRow]:
        for name, tables in self.groups.items():
            for label, table in tables.items():
                rows = Section("", "", {name: table}).tidy_rows("tables.")
                yield from (row._replace(group=label) for row in rows)

    def methods(self) -> Sequence[Method]:
        text = "Subgroups were analysed at the cut-off of the whole sample."
        return [Method(text)] if self.groups else []

    def charts(self) -> Charts:
        return {"subgroups": self._forests} if self.groups else {}

    def figures(self) -> Figures:
        return [("subgroups", self.forest(name)) for name in self.groups]

    def _forests(self) -> Panels:
        each = [*map(self.forest, self.groups)]
        charts = [chart for row in zip(*(x.charts for x in each), strict=True) for chart in row]
        return Panels(charts, len(each), " ".join(panels.caption for panels in each))


def _prevalence(table: TwoByTwo) -> str:
    return percent(table.prevalence.value)


def _range(estimate: Estimate) -> str:
    if estimate.low != estimate.low:
        return share_text(estimate.value)
    limits = f"{share_text(estimate.low)} to {share_text(estimate.high)}"
    return f"{share_text(estimate.value)} ({percent(estimate.level)} CI {limits})"
