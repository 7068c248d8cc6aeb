"""The curves of several scores, with their comparison."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from ...core.errors import listing, plural
from ...view.charts import Chart, Panels, Picture, forest, overlay
from ...view.content import Method, P, Table, View
from ...view.wording import distinct_methods, named_notes, p_text
from ..comparison.joint_test import JointComparison
from ..comparison.result import Comparison
from ..curves.result import Curve
from ..curves.wording import NO_RANK_TEST, size_notes
from ..result import Charts, Result


@dataclass(frozen=True, eq=False, repr=False)
class CurveSet(Result):
    """What [`roc_curves`][rocwise.roc_curves] returns.

    Its charts are a curve's, and `"forest"`. With groups, each has a panel of its own.

    Attributes:
        curves: Each score's curve over all rows, by name.
        comparison: The comparison of the scores; None for one score.
        groups: The same within each group, by its label.
        between: For each score, the comparison of the groups that have both classes.
    """

    curves: Mapping[str, Curve]
    comparison: Comparison | JointComparison | None = None
    by: str | None = None
    groups: Mapping[str, "CurveSet"] = field(default_factory=dict)
    between: Mapping[str, Comparison | JointComparison] = field(default_factory=dict)

    def view(self) -> View:
        views = {name: curve.view() for name, curve in self.curves.items()}
        # In JSON a group's curve lies under the group's label, and so keeps the score's own name.
        curves = {name: replace(x, data={**x.data, "name": name}) for name, x in views.items()}
        parts = {} if self.comparison is None else {"comparison": self.comparison.view()}
        first = next(iter(self.curves.values()))
        positive, negative = first._class_names()
        data: dict[str, object] = {"curves": curves, "comparison": None}
        if self.by is not None:
            data["by"] = self.by
            data["groups"] = {label: group.view() for label, group in self.groups.items()}
            data["between"] = {name: each.view() for name, each in self.between.items()}
        every = [*curves.values(), *parts.values()]
        grouped = (
            f"The AUCs of subgroups by {self.by} were compared as separate samples, with no "
            "adjustment for their number."
        )
        within = [group.comparison for group in self.groups.values() if group.comparison]
        tests = [each.view() for each in (*within, *self.between.values())]
        return View(
            title="ROC curves" if len(curves) > 1 else f"ROC curve of {first.name}",
            lead=f"Positive: {positive}. Negative: {negative}.",
            tables=[self._table_of_aucs(), *self._group_tables()],
            parts=parts,
            data=data,
            notes=self.notes,
            summary=" ".join([*(view.summary for view in every), self._subgroup_summary()]).strip(),
            methods=[
                *distinct_methods([*every, *tests]),
                *([Method(grouped)] if self.between else []),
            ],
        )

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
        kinds = next(iter(self.curves.values())).charts()
        return {**{kind: partial(self._picture, kind) for kind in kinds}, "forest": self._forest}

    def _subgroup_summary(self) -> str:
        """Each score's AUC in the groups that have one, with their comparison."""
        sentences = []
        for name, between in self.between.items():
            aucs = listing((f"{auc} for {x}" for x, auc in between.figures.items()), most=12)
            lacking = [label for label in self.groups if label not in between.figures]
            rest = f" Too few of a class were in {listing(lacking)}." if lacking else ""
            sentences.append(
                f"By {self.by}, the AUC of {name} was {aucs}; {p_text(between.p)}.{rest}"
            )
        return " ".join(sentences)

    def _notes(self) -> Iterator[str]:
        # A set shows no Mann-Whitney test, so it need not say why there is none.
        shown = {n: [x for x in c.notes if x != NO_RANK_TEST] for n, c in self.curves.items()}
        yield from named_notes(shown)
        yield from self.comparison.notes if self.comparison else ()
        if self.groups:
            yield from self._group_notes()

    def _group_notes(self) -> Iterator[str]:
        """Only what explains a missing figure: chance alone turns small groups' curves round."""

        def size(curve: Curve) -> int:
            return curve.n_positive + curve.n_negative

        groups, unplaced = self.groups.values(), {}
        for name, curve in self.curves.items():
            count = size(curve) - sum(size(group.curves[name]) for group in groups)
            note = f"Without a value of {self.by}, and so in no group: {plural(count, 'row')}."
            unplaced[name] = [note] if count else []
        yield from named_notes(unplaced)
        labels: dict[str, list[str]] = {}
        for label, group in self.groups.items():
            own = {name: size_notes(c._summary or c.sample) for name, c in group.curves.items()}
            for note in named_notes(own):
                labels.setdefault(note, []).append(label)
        yield from (f"{self.by} {listing(each)}: {note}" for note, each in labels.items())

    def _table_of_aucs(self) -> Table:
        labels = ["Score", "AUC", f"p against {next(iter(self.curves.values())).null:g}"]
        labels += ["Positive", "Negative", "Left out", "Direction"]
        rows = [
            (name, c.auc, P(c.p), c.n_positive, c.n_negative, c.n_dropped, c.direction)
            for name, c in self.curves.items()
        ]
        return Table.of_rows(None, "", {label: label for label in labels}, rows)

    def _group_tables(self) -> Iterator[Table]:
        if not self.groups:
            return
        labels = {"group": f"{self.by}", "score": "Score", "auc": "AUC"}
        rows = [
            (label, name, curve.auc, curve.n_positive, curve.n_negative)
            for label, group in self.groups.items()
            for name, curve in group.curves.items()
        ]
        yield Table.of_rows(
            None, f"By {self.by}", labels | {"m": "Positive", "n": "Negative"}, rows
        )
        tests = {f"scores, in {self.by} {x}": g.comparison for x, g in self.groups.items()}
        tests |= {f"groups, for {name}": between for name, between in self.between.items()}
        found = [
            (what, " − ".join(c.names), c.difference, P(c.p))
            if isinstance(c, Comparison)
            else (what, "all, jointly", None, P(c.p))
            for what, c in tests.items()
            if c is not None
        ]
        if found:
            labels = {"of": "Of", "pair": "", "difference": "Difference in AUC", "p": "p"}
            yield Table.of_rows(None, "Comparisons, not adjusted for their number", labels, found)

    def _picture(self, kind: str) -> Picture:
        sets = {f"{self.by}: {label}": group for label, group in self.groups.items()} or {"": self}
        charts: list[Chart] = []
        for title, each in sets.items():
            own = [
                (curve._renamed(name) if self.groups else curve).charts()[kind]()
                for name, curve in each.curves.items()
            ]
            shared = [overlay(own)] if kind in ("curve", "band") else [overlay([x]) for x in own]
            charts += [replace(chart, title=title) for chart in shared]
        return charts[0] if len(charts) == 1 else Panels(charts, caption=charts[0].caption)

    def _forest(self) -> Chart:
        sets = {"all": self, **{f"{self.by} {label}": g for label, g in self.groups.items()}}
        rows = {
            f"{name}, {label}" if self.groups else name: each.curves[name].auc
            for name in self.curves
            for label, each in sets.items()
        }
        return forest(rows, "AUC", [0.5], "Each AUC with its confidence interval.")
