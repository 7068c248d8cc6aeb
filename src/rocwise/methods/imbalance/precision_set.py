"""The precision-recall curves of several scores, with their gains and their comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from ...view.content import Table, View
from ...view.wording import distinct_methods
from ..comparison.side_by_side import ResultSet
from ..result import Charts
from .gains import Gain
from .precision_curve import PrecisionRecall


@dataclass(frozen=True, eq=False, repr=False)
class PrecisionRecallSet(ResultSet):
    """What `rocwise pr` prints. Its charts include `"curve"`, `"band"`, `"gain"` and `"lift"`.

    Attributes:
        gains: Each score's gain and lift, by name.
    """

    results: Mapping[str, PrecisionRecall]
    gains: Mapping[str, Gain] = field(kw_only=True)

    def view(self) -> View:
        view, gains = super().view(), ResultSet("", self.gains, key="gains").view()
        first = next(iter(self.results.values()))
        return replace(
            view,
            lead="Positive: {}. Negative: {}.".format(*first.curve._class_names()),
            tables=[replace(self.frame(), key=None), self._table_of_gains()],
            parts={} if self.comparison is None else {"comparison": view.parts["comparison"]},
            data={**view.parts, **gains.parts, **view.data},
            summary=f"{view.summary} {gains.summary}",
            methods=distinct_methods([view, gains]),
        )

    def frame(self) -> Table:
        labels = {
            "score": "Score",
            "average_precision": "Average precision",
            "area": "Interpolated area",
            "prevalence": "Chance",
            "n_positive": "Positive",
            "n_negative": "Negative",
        }
        rows = [
            (x, c.average_precision, c.area, c.prevalence, c.curve.n_positive, c.curve.n_negative)
            for x, c in self.results.items()
        ]
        return Table.of_rows("areas", "", labels, rows)

    def charts(self) -> Charts:
        return {**super().charts(), **ResultSet("", self.gains).charts()}

    def _table_of_gains(self) -> Table:
        labels = {"score": "Score", "depth": "Depth", "gain": "Gain", "lift": "Lift"}
        rows = [(name, *row) for name, each in self.gains.items() for row in each.frame().rows()]
        return Table.of_rows(None, "Positives found in the top of the ranking", labels, rows)
