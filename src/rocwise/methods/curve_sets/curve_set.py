"""The curves of several scores, with their comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

from ...view.content import Table
from ..comparison.joint_test import JointComparison
from ..comparison.result import Comparison
from ..curves.result import Curve
from ..findings import Findings, Section
from ..result import Charts
from .sections import CurveSection, GroupSection


@dataclass(frozen=True, eq=False, repr=False)
class CurveSet(Findings):
    """What [`roc_curves`][rocwise.roc_curves] returns.

    Its charts are a curve's, and `"forest"`. With groups, each has a panel of its own.
    """

    @classmethod
    def _of_curves(
        cls,
        curves: Mapping[str, Curve],
        comparison: Comparison | JointComparison | None,
        by: str | None = None,
        groups: Mapping[str, "CurveSet"] = {},
        between: Mapping[str, Comparison | JointComparison] = {},
    ) -> Self:
        sections: list[Section] = [CurveSection("", "curves", curves, comparison)]
        if by is not None:
            sections += [GroupSection("Subgroups", "groups", {}, None, by, curves, groups, between)]
        name = next(iter(curves.values())).name
        return cls("ROC curves" if len(curves) > 1 else f"ROC curve of {name}", sections)

    @property
    def curves(self) -> Mapping[str, Curve]:
        """Each score's curve over all rows, by name."""
        return self.results

    @property
    def by(self) -> str | None:
        """The name of the grouping."""
        return getattr(self.sections[-1], "by", None)

    @property
    def groups(self) -> Mapping[str, "CurveSet"]:
        """The same within each group, by its label."""
        return getattr(self.sections[-1], "groups", {})

    @property
    def between(self) -> Mapping[str, Comparison | JointComparison]:
        """For each score, the comparison of the groups that have both classes."""
        return getattr(self.sections[-1], "between", {})

    def frame(self) -> Table:
        sets: list[tuple[str | None, CurveSet]] = [(None, self), *self.groups.items()]
        rows = [
            (label, name, curve.auc, curve.p, curve.n_positive, curve.n_negative, curve.n_dropped)
            for label, each in sets
            for name, curve in each.curves.items()
        ]
        keys = ("group", "score", "auc", "p", "n_positive", "n_negative", "n_dropped")
        table = Table.of_rows("aucs", "AUCs", {key: key for key in keys}, rows)
        return table if self.groups else replace(table, fields=table.fields[1:])

    def charts(self) -> Charts:
        return self.sections[-1].charts()
