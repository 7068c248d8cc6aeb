"""Table 1."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.caching import cached
from ...core.errors import listing
from ...core.messages import Note
from ...core.rows import Rows
from ...kernels.arrays import Ints
from ...view.bibliography import LUMLEY_2013, RAO_1984
from ...view.charts import Panels
from ...view.content import Method, P, Table, TidyRow, View
from ..result import Charts, Result
from .characteristics import Characteristic, Figures, count_text
from .group_tests import LEAST_EXPECTED, RANDOM_TABLES, GroupTest

_SPARSE = f"where a cell expected fewer than {LEAST_EXPECTED}"
_TESTS = {
    "Mann-Whitney": Method("the Mann-Whitney test"),
    "Kruskal-Wallis": Method("the Kruskal-Wallis test"),
    "Welch t": Method("Welch's t test"),
    "Welch ANOVA": Method("Welch's analysis of variance"),
    "chi-square": Method("Pearson's chi-square test without a continuity correction"),
    "Fisher exact": Method(f"Fisher's exact test {_SPARSE}"),
    "Fisher Monte Carlo": Method(f"Fisher's test from {RANDOM_TABLES:,} random tables {_SPARSE}"),
    "design-based rank": Method("design-based rank tests", [LUMLEY_2013]),
    "design-based Wald": Method("design-based Wald tests"),
    "Rao-Scott chi-square": Method("Rao and Scott's corrected chi-square test", [RAO_1984]),
}


@dataclass(frozen=True, eq=False, repr=False)
class Description(Result):
    """A paper's Table 1, as [`describe`][rocwise.describe] returns it.

    Its chart is `"summaries"`. Its frame is the table as it prints; the tidy one has the numbers.
    """

    _rows: Rows
    _group: Ints
    _labels: tuple[str, ...]
    _columns: tuple[Characteristic, ...]
    by: str
    conventional: bool

    @cached
    def groups(self) -> Mapping[str, int]:
        """The number of rows in each group."""
        return {x: self._rows.count(self._group == code) for code, x in enumerate(self._labels)}

    @cached
    def figures(self) -> Mapping[str, Mapping[str, Figures]]:
        """By column and group: `n`, `missing`, and those that the table shows.

        They are `median`, `q1` and `q3`; `mean` and `sd`; or `counts` and `shares` by category.
        """
        members = {label: self._group == code for code, label in enumerate(self._labels)}
        return {
            column.name: {x: column.figures(self._rows, member) for x, member in members.items()}
            for column in self._columns
        }

    @cached
    def overall(self) -> Mapping[str, Figures]:
        """The same by column, for all the rows."""
        everyone = np.ones(self._rows.size, bool)
        return {column.name: column.figures(self._rows, everyone) for column in self._columns}

    @cached
    def p(self) -> Mapping[str, float]:
        """Each column's test of the groups. They are not adjusted for their number."""
        return {name: test.p for name, test in self._tested.items()}

    @cached
    def tests(self) -> Mapping[str, str]:
        """The name of each column's test."""
        return {name: test.name for name, test in self._tested.items()}

    def _notes(self) -> Iterator[Note]:
        yield from self._rows.notes()
        if self._rows.weighted:
            text = "Counts are of observed rows. Percentages and all other figures are weighted."
            yield Note("weighted", text)
        if untested := [name for name, p in self.p.items() if math.isnan(p)]:
            yield Note(
                "no-test",
                f"{listing(untested)} cannot be tested: that takes two groups with enough "
                "independent values, which vary.",
            )

    def view(self) -> View:
        sizes = listing((f"{size:,} {label}" for label, size in self.groups.items()), most=30)
        differing = [name for name, p in self.p.items() if p < 0.05]
        found = (
            f"differed in {listing(differing, most=30)}" if differing else "showed no difference"
        )
        columns = {
            name: {"test": test.name, "p": P(test.p), "overall": self.overall[name]}
            | {"groups": self.figures[name]}
            for name, test in self._tested.items()
        }
        return View(
            title="Table 1",
            lead=sizes,
            tables=[self.frame()],
            data={"by": self.by, "groups": self.groups, "columns": columns}
            | {"left_out": self._rows.left_out},
            notes=self.notes,
            summary=f"By {self.by} there were {sizes}."
            + f" At p < 0.05 the groups {found}." * any(p == p for p in self.p.values()),
            methods=list(self._methods()),
        )

    def frame(self) -> Table:
        lines: list[tuple[Any, ...]] = []
        for column in self._columns:
            groups = [self.overall[column.name], *self.figures[column.name].values()]
            (_, first), *rest = column.lines(groups)
            if groups[0]["missing"]:
                lacking = ((x["missing"], x["n"] + x["missing"]) for x in groups)
                rest.append(("Missing", [count_text(count, count / of) for count, of in lacking]))
            test, p = self._tested[column.name]
            tested = ("", None) if math.isnan(p) else (test, P(p))
            lines.append((f"{column.name}, {column.form}", *first, *tested))
            lines += [(f"  {label}", *texts, "", None) for label, texts in rest]
        labels = {"characteristic": "Characteristic", "all": f"All (n = {self._rows.count():,})"}
        labels |= {f"{self.by}: {x}": f"{x} (n = {size:,})" for x, size in self.groups.items()}
        title = f"Characteristics by {self.by}"
        return Table.of_rows("table", title, labels | {"test": "Test", "p": "p"}, lines)

    def charts(self) -> Charts:
        caption = f"Each characteristic by {self.by}. Whiskers span the quartiles, or one SD."
        return {
            "summaries": lambda: Panels(
                [column.chart(self.figures[column.name]) for column in self._columns], 3, caption
            )
        }

    def _methods(self) -> Iterator[Method]:
        forms = listing(dict.fromkeys(column.form for column in self._columns), "or")
        weighted = ", with sampling weights" * self._rows.weighted
        yield Method(f"Characteristics were summarized as {forms}{weighted}.")
        if used := [x for name, x in _TESTS.items() if name in self.tests.values()]:
            clusters = " The tests allowed for clusters." * self._rows.clustered
            own = (
                " Their degrees of freedom were those of the smallest group's effective number of "
                "independent units, as implemented in rocwise."
            ) * (not (self._rows.simple or self.conventional))
            yield Method(
                f"Groups were compared by {listing(x.text for x in used)}.{clusters}{own}",
                [source for x in used for source in x.sources],
            )

    def _tidy_rows(self) -> Iterator[TidyRow]:
        for name, groups in self.figures.items():
            for label, figures in (("", self.overall[name]), *groups.items()):
                for key, found in figures.items():
                    each = found if isinstance(found, Mapping) else {None: found}
                    for category, value in each.items():
                        figure = key if category is None else f"{key}.{category}"
                        yield TidyRow.of(name, figure, value)._replace(group=label)
            yield TidyRow.of(name, "p", P(self.p[name]))

    @cached
    def _tested(self) -> Mapping[str, GroupTest]:
        return {
            column.name: column.test(self._rows, self._group, conventional=self.conventional)
            for column in self._columns
        }
