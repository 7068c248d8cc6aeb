"""A study's results as sections, for its JSON, its tidy frame and its notes."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...core.errors import listing
from ...core.messages import Note
from ...view.content import Method, Table, TidyRow, View
from ..curve_sets.sections import CurveSection, GroupSection
from ..findings import ONLY, Section
from .index_test import IndexTest


class Recorded(Section):
    """Results that the study shows in tables and sentences of its own."""

    def shown(self, *, report: bool = False) -> View:
        return View(title="")

    def summary(self) -> str:
        return ""

    def methods(self) -> Sequence[Method]:
        return ()


class RecordedCurves(Recorded, CurveSection):
    """The markers' curves."""


class RecordedGroups(Recorded, GroupSection):
    """Their curves in each subgroup."""


class Derived(Recorded):
    """Results whose notes others have given already."""

    def notes(self) -> Mapping[str, Sequence[Note]]:
        return {}


class OfAnalysed(Recorded):
    """One result of the rows that the study has accounted for."""

    def notes(self) -> Mapping[str, Sequence[Note]]:
        return {ONLY: [x for x in self.results[ONLY].notes if x.code != "rows-left-out"]}


@dataclass(frozen=True, eq=False)
class CutoffTables(Recorded):
    """Each test's 2×2 table."""

    tests: Mapping[str, IndexTest] = field(default_factory=dict)

    def tables(self) -> Sequence[Table]:
        """The sensitivity and specificity to expect: corrected, if the cut-off was chosen here."""
        rows = []
        for name, test in self.tests.items():
            rates = test.corrected or test.table
            rows.append((name, test.table.rule, rates.sensitivity, rates.specificity))
        labels = {"score": "Score", "rule": "Positive when", "sensitivity": "Sensitivity"}
        return [Table.of_rows("cutoffs", "Cut-offs", labels | {"specificity": "Specificity"}, rows)]

    def record(self) -> Mapping[str, Any]:
        return {**super().record(), "cutoffs": self.tables()[0]}

    def notes(self) -> Mapping[str, Sequence[Note]]:
        told = [name for name, test in self.tests.items() if test.cutpoint or test.kind == "model"]
        return {name: x for name, x in super().notes().items() if name not in told}


@dataclass(frozen=True, eq=False, kw_only=True)
class SubgroupTables(Recorded):
    """Each subgroup's table at the cut-off of the whole sample, for the tests that have any."""

    by: str | None
    tests: Mapping[str, IndexTest]

    def record(self) -> Mapping[str, Any]:
        return {self.key: {name: self._table(test) for name, test in self.tests.items()}}

    def tidy_rows(self, prefix: str) -> Iterator[TidyRow]:
        for name, test in self.tests.items():
            for label, group in test.by_group.items():
                yield from in_group(
                    label, Section("", "", {name: group.table}).tidy_rows("tables.")
                )

    def notes(self) -> Mapping[str, Sequence[Note]]:
        calls = (
            x for test in self.tests.values() if not test.graded for x in test.by_group.items()
        )
        labels = {label: None for label, x in calls if not x.curve._basis.has_both_classes}
        text = "There is only one class here, so either sensitivity or specificity is undefined."
        note = Note("one-class", text).about(f"{self.by} {listing(labels)}")
        return {ONLY: [note]} if labels else {}

    def _table(self, test: IndexTest) -> Table:
        keys = ("group", "n_positive", "n_negative", "sensitivity", "specificity", "auc")
        rows = []
        for label, x in test.by_group.items():
            sizes = x.curve.n_positive - x.invalid[0], x.curve.n_negative - x.invalid[1]
            auc = x.curve.auc if x.graded else None
            rows.append((label, *sizes, x.table.sensitivity, x.table.specificity, auc))
        return Table.of_rows(self.key, "", {key: key for key in keys}, rows)


@dataclass(frozen=True, eq=False)
class ValidationCohorts(Derived):
    """The study of each cohort in which nothing was chosen, and the label of the study's own."""

    cohort: str | None = None

    def record(self) -> Mapping[str, Any]:
        return {"cohort": self.cohort, **super().record()}

    def tidy_rows(self, prefix: str) -> Iterator[TidyRow]:
        for label, study in self.results.items():
            yield from in_group(label, study._tidy_rows())


def in_group(label: str, rows: Iterator[TidyRow]) -> Iterator[TidyRow]:
    """Tidy rows within a further group."""
    return (row._replace(group=", ".join(filter(None, (label, row.group)))) for row in rows)


def recorded(section: Section) -> Section:
    """A section of curves, or of their groups, as one that a study shows in its own way."""
    kind = RecordedGroups if isinstance(section, GroupSection) else RecordedCurves
    return kind(**section.__getstate__())
