"""The validation of one or several risk models: discrimination, calibration and utility."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

from ...view.charts import Chart, Panels, overlay
from ...view.content import Field, Table, View
from ...view.wording import distinct_methods, named_notes
from ..comparison.side_by_side import ResultSet
from ..result import Charts, Result
from .calibration_result import Calibration
from .decision_result import DecisionCurve
from .decision_set import DecisionCurveSet
from .reclassification_result import Reclassification


@dataclass(frozen=True, eq=False, repr=False)
class Validation(ResultSet):
    """What `rocwise risk` prints: each model's calibration, and the comparison of Brier scores.

    Its charts are `"both"`, `"calibration"`, `"bins"`, and those of its other parts.

    Attributes:
        decision_curve: The models' net benefit.
        reclassification: From the first model to the second, where there are two.
    """

    results: Mapping[str, Calibration]
    decision_curve: DecisionCurve | DecisionCurveSet = field(kw_only=True)
    reclassification: Reclassification | None = field(kw_only=True, default=None)

    def view(self) -> View:
        views = {name: each.view() for name, each in self.results.items()}
        view = super().view()
        more = {key: part.view() for key, part in self._further.items()}
        every = [*(each.curve.view() for each in self.results.values()), view, *more.values()]
        aucs = {name: each.curve.auc for name, each in self.results.items()}
        return replace(
            view,
            lead="; ".join(dict.fromkeys(each.lead for each in views.values())),
            tables=[self._side_by_side(views)],
            parts={key: part for key, part in view.parts.items() if key != self.key} | more,
            data={"auc": aucs, self.key: views, "comparison": None, "reclassification": None},
            summary=" ".join(each.summary for each in every),
            methods=distinct_methods(every),
        )

    def frame(self) -> Table:
        rows = [
            (name, key, estimate)
            for name, each in self.results.items()
            for key, estimate in (("auc", each.curve.auc), *each.view().estimates())
        ]
        labels = {"model": "Model", "figure": "Figure", "value": "Value"}
        return Table.of_rows("figures", "Figures", labels, rows)

    def charts(self) -> Charts:
        return {
            "both": self._both,
            "calibration": lambda: self._panels("curve"),
            "bins": lambda: self._panels("bins"),
            **{kind: x for part in self._further.values() for kind, x in part.charts().items()},
        }

    @property
    def _further(self) -> dict[str, Result]:
        keys = ("decision_curve", "reclassification")
        return {key: part for key in keys if (part := getattr(self, key)) is not None}

    def _notes(self) -> Iterator[str]:
        yield from named_notes({name: each.curve.notes for name, each in self.results.items()})
        yield from super()._notes()
        for part in self._further.values():
            yield from part.notes

    def _side_by_side(self, views: Mapping[str, View]) -> Table:
        labels = ["AUC", *(fact.label for fact in next(iter(views.values())).facts)]
        columns = (
            Field(name, name, [self.results[name].curve.auc, *(f.value for f in view.facts)])
            for name, view in views.items()
        )
        return Table(None, "", [Field("figure", "", labels), *columns])

    def _panels(self, kind: str, *more: Chart) -> Chart | Panels:
        """One chart for each model, in the colour that it has in the decision curves."""
        own = [overlay([each.charts()[kind]()]) for each in self.results.values()]
        charts = [
            replace(c, marks=[m if m.series is None else replace(m, series=place) for m in c.marks])
            for place, c in enumerate(own)
        ]
        shared = own[0].caption.replace(f" of {next(iter(self.results))} ", " of each model ", 1)
        caption = " ".join([shared, *(chart.caption for chart in more)])
        return Panels([*charts, *more], caption=caption) if len(charts) + len(more) > 1 else own[0]

    def _both(self) -> Chart | Panels:
        benefit = overlay([self.decision_curve.charts()["net_benefit"]()])
        return self._panels("curve", replace(benefit, square=True))
