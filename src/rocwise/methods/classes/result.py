"""The base of results over several classes: the AUC of each pair of classes, and their mean."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import Any, ClassVar, Self

import numpy as np

from ...core.caching import cached
from ...core.errors import listing, plural
from ...core.estimate import Estimate
from ...core.messages import Note
from ...core.options import OWN_INTERVAL, Options
from ...inference.statistic import Statistic
from ...kernels.arrays import Array, Floats
from ...view.bibliography import NEWCOMBE_2006
from ...view.charts import Chart
from ...view.content import Method, Table
from ...view.wording import NO_OVERLAP, design_methods, interval_method
from ..result import Result
from .averages import INTERVAL, AucAverage, mean_statistic
from .pairwise_aucs import PairwiseAucs
from .plots import pairs_chart

_PAIRS_SHOWN = 190  # all those of 20 classes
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
    _mean: ClassVar[AucAverage]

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

    def _restricted(self, keep: Array) -> Self:
        return replace(self, _pairwise=self._pairwise.where(keep))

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
        method = INTERVAL if options.interval == OWN_INTERVAL else options.interval
        return Estimate._deferred(value, spread, options.level, method)

    def _pair_spread(self, i: int, j: int) -> tuple[float, float, float]:
        if np.isnan(value := self._pair_values[i, j]):
            return np.nan, np.nan, np.nan
        found = mean_statistic(self._pairwise.pair(i, j), self._mean, self.options).estimate
        # The two values may differ by rounding, which must not put one outside its interval.
        return float(np.minimum(found.low, value)), float(np.maximum(found.high, value)), found.se

    def _notes(self) -> Iterator[Note]:
        pairwise, rows = self._pairwise, self._pairwise.rows
        yield from rows.notes()
        units = {name: rows.units(pairwise.place == c) for c, name in enumerate(pairwise.names)}
        if empty := [name for name, count in units.items() if not count]:
            yield Note(
                "empty-class",
                f"There is no row of class {listing(empty)}. Those AUCs are undefined, and the "
                "means are over the other classes.",
            )
        if single := [name for name, count in units.items() if count == 1]:
            yield Note(
                "single-unit",
                f"There is a single {'row' if rows.cluster is None else 'cluster'} of class "
                f"{listing(single)}, so intervals that rest on it are undefined. Merge it with "
                "another class, or leave it out.",
            )
        if self.auc.value in (0, 1) and self.options.interval != "score":
            yield NO_OVERLAP

    def _lead(self) -> str:
        count = plural(self._pairwise.present.sum(), "class", "classes")
        return f"{plural(self._pairwise.rows.count(), 'row')} in {count}"

    def _data(self) -> dict[str, Any]:
        pairwise = self._pairwise
        return {
            "name": self.name,
            "classes": self.classes,
            "sizes": pairwise.sizes,
            "direction": pairwise.scales[0].direction,
            "n_dropped": self.n_dropped,
            "left_out": pairwise.rows.left_out,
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
        return pairs_chart(self._pair_values, self._pairwise.names, self.name)
