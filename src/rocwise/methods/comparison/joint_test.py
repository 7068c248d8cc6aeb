"""The comparison of three or more results."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from ...core.caching import cached
from ...core.distributions import chi_square_p
from ...core.errors import listing, plural
from ...core.estimate import Estimate
from ...core.messages import Note
from ...core.multiplicity import holm
from ...inference.differences import class_df
from ...inference.pivots import Pivot, Wald
from ...inference.unseen_rows import Guarded
from ...view.bibliography import HOLM_1979
from ...view.charts import Chart, forest
from ...view.content import Fact, Method, P, Table, View
from ...view.wording import capitalized, p_text
from ..result import Charts, Result
from . import wording
from .contrast import Contrast
from .result import Comparison, is_on_shared_rows


@dataclass(frozen=True, eq=False, repr=False)
class JointComparison(Result):
    """Three or more results, as [`compare`][rocwise.compare] returns them.

    Attributes:
        also: The comparisons of further estimates by metric, such as a table's specificity.
        of_pairs: Each pair on the rows that both kept, where the results kept different rows.
    """

    _contrast: Contrast
    also: Mapping[str, "JointComparison"] = field(default_factory=dict)
    of_pairs: tuple[Contrast, ...] = ()

    @property
    def figures(self) -> dict[str, Estimate]:
        """Each result's estimate by name, on the rows of the joint test."""
        contrast = self._contrast
        return {n: f.estimate for n, f in zip(contrast.names, contrast.statistics, strict=True)}

    @property
    def paired(self) -> bool:
        """Whether the results were treated as measured on the same subjects."""
        return self._contrast.paired

    @property
    def n(self) -> int | None:
        """The number of rows in the joint test, if it has rows. Each pair has its own `n`."""
        return self._contrast.n

    @cached
    def pairs(self) -> tuple[Comparison, ...]:
        """Every pair, with its own `p` and Holm's `p_adjusted`. Intervals are not adjusted."""
        places = combinations(range(len(self._contrast.results)), 2)
        own = [Comparison(each) for each in self.of_pairs]
        pairs = own or [Comparison(self._contrast, _places=pair) for pair in places]
        adjusted = holm(np.array([pair.p for pair in pairs])).tolist()
        return tuple(replace(pair, p_adjusted=p) for pair, p in zip(pairs, adjusted, strict=True))

    @property
    def statistic(self) -> float:
        """Wald's chi-square for all estimates being equal."""
        return self._wald[0]

    @property
    def df(self) -> int:
        """Its degrees of freedom."""
        return self._wald[1]

    @cached
    def p(self) -> float:
        """The joint test: Wald's, or the smallest adjusted p where pairs have better tests.

        In small samples Wald's statistic is referred to F, as Hotelling's T² is.
        """
        if not self._by_wald:
            return float(np.min([pair.p_adjusted or 0.0 for pair in self.pairs]))
        if not self.df:
            return 1.0
        known = self._error_df
        supplied = self._contrast.supplied
        if known == math.inf or (supplied and supplied.pooled):
            return chi_square_p(self.statistic, self.df, known)
        left = known - self.df + 1  # Hotelling's T²
        return chi_square_p(self.statistic * left / known, self.df, left) if left > 0 else math.nan

    def view(self) -> View:
        contrast, label = self._contrast, self._contrast.statistics[0].label
        method, joint = self.pairs[0].method, self._joint_test
        tests = {test.text: test.sources for test in (pair._test_name() for pair in self.pairs)}
        test = " or by ".join(tests)
        sources = dict.fromkeys(source for each in tests.values() for source in each)
        rows = " Each pair was compared on the observations complete for both." * bool(
            self.of_pairs
        )
        wald = [
            Fact("statistic", "Chi-square", self.statistic),
            Fact("df", "Degrees of freedom", self.df),
        ]
        columns = {"name": "", "figure": capitalized(label)}
        others = {metric: other.view() for metric, other in self.also.items()}
        summary = f"The joint test of equal {label} gave {p_text(self.p)}."
        return View(
            title=f"Comparison of {label}: {', '.join(contrast.names)}",
            lead=wording.lead(test, contrast),
            facts=[
                *(wald if self._by_wald else []),
                Fact("p", "p that all are equal", P(self.p), joint),
            ],
            tables=[Table.of_rows("figures", "", columns, self.figures.items()), self.frame()],
            parts=others,
            data={
                "statistic": self.statistic,
                "names": contrast.names,
                "metric": contrast.metric,
                "method": method,
                "paired": self.paired,
                "n": self.n,
            },
            notes=self.notes,
            summary=" ".join([summary, *(other.summary for other in others.values())]),
            methods=[
                Method(
                    f"Differences in {label} were assessed overall by {joint}, and for each pair "
                    f"by {test}, with Holm's adjustment, {wording.samples(contrast)}.{rows}",
                    [*sources, HOLM_1979],
                ),
                *(each for other in others.values() for each in other.methods),
            ],
        )

    def frame(self) -> Table:
        keys = ("first", "second", "difference", "statistic", "p", "p_adjusted", "n")
        labels = ("First", "Second", "Difference", "Statistic", "p", "p (Holm)", "Rows")
        rows = [
            (*x.names, x.difference, x.statistic, P(x.p), P(x.p_adjusted or 0.0), x.n)
            for x in self.pairs
        ]
        return Table.of_rows("pairs", "Pairs", dict(zip(keys, labels, strict=True)), rows)

    def charts(self) -> Charts:
        return {"difference": self._chart}

    @cached
    def _error_df(self) -> float:
        """The covariance's degrees of freedom, where so few that chi-square rejects too often."""
        contrast = self._contrast
        if contrast.supplied and (contrast.supplied.pooled or contrast.supplied.df < math.inf):
            return contrast.supplied.df
        if contrast.options.conventional:
            return math.inf
        return class_df(contrast.statistics[: 1 if self.paired else None], self.df)

    @cached
    def _by_wald(self) -> bool:
        if self.of_pairs and np.isnan(self._contrast.covariance).any():
            return False
        return all(_is_walds_test(pair._pivot) for pair in self.pairs)

    @property
    def _joint_test(self) -> str:
        if not self._by_wald:
            return "the smallest Holm-adjusted p-value"
        supplied = self._contrast.supplied
        if supplied and supplied.pooled:
            name = "an F test"
        elif self._error_df < math.inf:
            name = "a joint Wald test referred to F, as Hotelling's T² is"
        else:
            name = "a joint Wald test"
        return f"{name}, on the observations complete for all" if self.of_pairs else name

    @cached
    def _wald(self) -> tuple[float, int]:
        values = np.array([statistic.value for statistic in self._contrast.statistics])
        others = len(values) - 1
        if not self._by_wald or any(math.isnan(pair.p) for pair in self.pairs):
            return math.nan, others
        from_first = np.c_[-np.ones(others), np.eye(others)]
        covariance = self._contrast.covariance
        spreads, axes = np.linalg.eigh(from_first @ covariance @ from_first.T)
        # A score that repeats another adds no degree of freedom.
        real = spreads > 1e-12 * np.trace(covariance)
        gaps = (axes.T @ from_first @ values)[real]
        return float(np.sum(gaps**2 / spreads[real])), int(real.sum())

    def _notes(self) -> Iterator[Note]:
        def kept(notes: Iterable[Note]) -> list[Note]:
            return [note for note in notes if not (self.of_pairs and is_on_shared_rows(note))]

        if self.of_pairs:
            sizes = [pair.n or 0 for pair in self.pairs]
            span = listing((f"{n:,}" for n in sorted({min(sizes), max(sizes)})), "to")
            yield Note(
                "pairwise-rows", f"Each pair is compared on all the rows that both kept: {span}."
            )
        if self.of_pairs and self.n:
            yield Note(
                "joint-rows",
                f"The {'joint test and the ' * self._by_wald}estimates listed with the comparison "
                f"use the {plural(self.n, 'row')} that every result kept, so they may differ from "
                "each result's own.",
            )
        yield from kept(self._contrast.notes)
        for pair in self.pairs:
            own = [note for note in kept(pair.notes) if note not in self._contrast.notes]
            yield from (note.about(listing(pair.names)) for note in own)
        for other in self.also.values():
            yield from other.notes

    def _chart(self) -> Chart:
        rows = {"{} − {}".format(*pair.names): pair.difference for pair in self.pairs}
        caption = "Each pair's difference, with an interval that is not adjusted for their number."
        return forest(rows, f"Difference in {self._contrast.statistics[0].label}", [0], caption)


def _is_walds_test(pivot: Pivot) -> bool:
    """Whether a difference is tested by Wald's statistic, which no guard has changed."""
    if isinstance(pivot, Guarded):
        return not abs(pivot.z(0)) < abs(pivot.inner.z(0))
    return isinstance(pivot, Wald)
