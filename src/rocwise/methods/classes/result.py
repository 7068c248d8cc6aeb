"""What results over several classes share: the AUC of each pair of classes, and their mean."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, Self

import numpy as np

from ...core.caching import cached
from ...core.errors import listing, plural
from ...core.estimate import Estimate
from ...core.options import Options
from ...core.pivots import Pivot
from ...core.statistic import Statistic
from ...kernels.arrays import Array, Floats
from ...view.bibliography import NEWCOMBE_2006
from ...view.charts import Axis, Chart, Heatmap, Line, roc_space
from ...view.content import Method, Table
from ...view.wording import NO_OVERLAP, design_methods, interval_method
from ..curves.plots import roc_line
from ..curves.result import Curve
from ..result import Result
from .averages import AucAverage, mean_statistic
from .paired_test import paired_t
from .pairwise_aucs import PairwiseAucs

_PAIRS_SHOWN = 190  # all those of 20 classes
_CLASSES_LABELLED = 12
_SCORE = Method(
    "Confidence intervals for the AUCs were Newcombe's score intervals, with the variance scaled "
    "to that of the influence values as implemented in rocwise.",
    [NEWCOMBE_2006],
)


@dataclass(frozen=True, eq=False, repr=False)
class PairwiseResult(Result):
    """A result that is built on the AUC of each pair of classes."""

    _pairwise: PairwiseAucs
    options: Options
    name: str

    @property
    def classes(self) -> tuple[Any, ...]:
        """The labels, in the order of the columns or of the scale."""
        return self._pairwise.labels

    @property
    def auc(self) -> Estimate:
        """The mean over the pairs of classes, each pair counting alike."""
        return self._auc.estimate

    @cached
    def pairs(self) -> Mapping[tuple[Any, Any], Estimate]:
        """The AUC of each pair, by its two labels in the order of `classes`."""
        labels = self.classes
        places = combinations(range(len(labels)), 2)
        return {(labels[i], labels[j]): self._pair(i, j) for i, j in places}

    @property
    def n_dropped(self) -> int:
        """The number of rows left out."""
        return self._pairwise.rows.n_dropped

    def _metrics(self) -> Sequence[str]:
        return ("auc",)

    def _measure(self, metric: str) -> Statistic:
        return self._auc

    def _difference_from(self, other: Self, metric: str, paired: bool) -> Pivot | None:
        first, second = self._measure(metric), other._measure(metric)
        return paired_t(first, second, self._pairwise.strata) if paired else None

    def _restricted(self, keep: Array) -> Self:
        return replace(self, _pairwise=self._pairwise.where(keep))

    @property
    @abstractmethod
    def _mean(self) -> AucAverage:
        """How pairs are averaged."""

    @property
    @abstractmethod
    def _pair_values(self) -> Floats:
        """The AUC of each pair, as a symmetric matrix."""

    @cached
    def _auc(self) -> Statistic:
        return mean_statistic(self._pairwise, self._mean, self.options)

    def _pair(self, i: int, j: int) -> Estimate:
        spread = partial(self._pair_spread, i, j)
        value, options = self._pair_values[i, j], self.options
        return Estimate._deferred(value, spread, options.level, options.interval)

    def _pair_spread(self, i: int, j: int) -> tuple[float, float, float]:
        if np.isnan(value := self._pair_values[i, j]):
            return np.nan, np.nan, np.nan
        found = mean_statistic(self._pairwise.pair(i, j), self._mean, self.options).estimate
        # The two values may differ by rounding, which must not put one outside its interval.
        return float(np.minimum(found.low, value)), float(np.maximum(found.high, value)), found.se

    def _notes(self) -> Iterator[str]:
        ranking, rows = self._pairwise, self._pairwise.rows
        yield from rows.notes()
        units = {name: rows.units(ranking.place == c) for c, name in enumerate(ranking.names)}
        if empty := [name for name, count in units.items() if not count]:
            yield (
                f"There is no row of class {listing(empty)}. Those AUCs are undefined, and the "
                "means are over the other classes."
            )
        if single := [name for name, count in units.items() if count == 1]:
            yield (
                f"There is a single {'row' if rows.cluster is None else 'cluster'} of class "
                f"{listing(single)}, so intervals that rest on it are undefined. Merge it with "
                "another class, or leave it out."
            )
        if self.auc.value in (0, 1) and self.options.interval != "score":
            yield NO_OVERLAP

    def _lead(self) -> str:
        count = plural(self._pairwise.present.sum(), "class", "classes")
        return f"{plural(self._pairwise.rows.count(), 'row')} in {count}"

    def _data(self) -> dict[str, Any]:
        ranking = self._pairwise
        return {
            "name": self.name,
            "classes": self.classes,
            "sizes": ranking.sizes,
            "direction": ranking.scales[0].direction,
            "n_dropped": self.n_dropped,
            "left_out": ranking.rows.left_out,
        }

    def _interval_methods(self) -> list[Method]:
        own = interval_method("the AUCs", self.options, {"score": _SCORE})
        return [own, *design_methods(self._pairwise.rows)]

    def _pairs_table(self) -> Table:
        names, title = self._pairwise.names, "Pairs of classes"
        rows = [
            (*pair, e) for pair, e in zip(combinations(names, 2), self.pairs.values(), strict=True)
        ]
        if len(rows) > _PAIRS_SHOWN:
            title = f"The {_PAIRS_SHOWN} pairs with the lowest AUC, of {len(rows):,}"
            rows = [rows[at] for at in np.argsort([row[2].value for row in rows])[:_PAIRS_SHOWN]]
        labels = {"first": "First", "second": "Second", "auc": "AUC"}
        return Table.of_rows("pairs", title, labels, rows)

    def _pairs_chart(self) -> Chart:
        count = len(self.classes)
        values = np.where(np.eye(count, dtype=bool), np.nan, self._pair_values)
        few = count <= _CLASSES_LABELLED
        texts = [[f"{x:.2f}" if few and x == x else "" for x in row] for row in values]
        ticks: dict[float, str] = dict(list(enumerate(self._pairwise.names))[:: 1 + count // 25])
        return Chart(
            Axis("", (-0.5, count - 0.5), ticks=ticks),
            Axis("", (count - 0.5, -0.5), ticks=ticks),
            [Heatmap(np.clip(2 * values - 1, 0, 1), texts)],
            title=f"AUC of each pair: {self.name}",
            square=True,
            caption="The AUC of each pair of classes. Pale pairs are hard to tell apart.",
        )


def curves_chart(curves: Sequence[Curve], caption: str) -> Chart:
    """Curves on one pair of axes. Too many for a legend are drawn alike."""
    lines: list[Line] = []
    for series, curve in enumerate(c for c in curves if c.sample.has_both_classes):
        # From a copy, so that the tallies of many long curves are not all kept.
        line = roc_line(replace(curve.sample).tally, f"{curve.name}: AUC {curve.auc.value:.3f}")
        many = len(curves) > _CLASSES_LABELLED
        lines.append(replace(line, label="", faint=True) if many else replace(line, series=series))
    return roc_space(lines, caption)
