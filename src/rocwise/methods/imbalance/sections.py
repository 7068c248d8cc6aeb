"""How several scores' precision-recall curves and gains are shown."""

from collections.abc import Sequence

from ...view.content import Table
from ..findings import Section


class PrecisionSection(Section):
    """Each score's precision-recall curve."""

    def lead(self) -> str:
        first = next(iter(self.results.values()))
        return "Positive: {}. Negative: {}.".format(*first.curve._class_names())

    def tables(self) -> Sequence[Table]:
        labels = ["Score", "Average precision", "Interpolated area", "Chance"]
        rows = [
            (x, c.average_precision, c.area, c.prevalence, c.curve.n_positive, c.curve.n_negative)
            for x, c in self.results.items()
        ]
        return [Table.of_rows(None, "", {x: x for x in (*labels, "Positive", "Negative")}, rows)]


class GainSection(Section):
    """Each score's gain and lift."""

    def tables(self) -> Sequence[Table]:
        labels = {"score": "Score", "depth": "Depth", "gain": "Gain", "lift": "Lift"}
        rows = [(name, *row) for name, each in self.results.items() for row in each.frame().rows()]
        return [Table.of_rows(None, "Positives found in the top of the ranking", labels, rows)]
