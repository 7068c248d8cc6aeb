"""Several analyses of several scores against one time-to-event outcome."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

from ...view.charts import Chart, Picture, forest, overlay
from ...view.content import P, Table, View
from ...view.wording import capitalized, distinct_methods, named_notes
from ..comparison.joint_test import JointComparison
from ..comparison.result import Comparison
from ..result import Charts, Result
from .result import SurvivalResult
from .wording import design_line

# The figure's name, and the analysis and the chart of it that it shows. The first is the default.
_CHARTS = {
    "time": ("time_roc", "time"),
    "curve": ("time_roc", "curve"),
    "incident": ("incident_roc", "time"),
    "incident_curve": ("incident_roc", "curve"),
}


@dataclass(frozen=True, eq=False, repr=False)
class SurvivalStudy(Result):
    """What `rocwise survival` gives.

    Attributes:
        analyses: By the name of each function that was run, its result for each score.
        comparisons: By the same names, the comparison of the scores, where there are several.
        cutoffs: Each score's table at a stated or a chosen threshold.
    """

    analyses: Mapping[str, Mapping[str, SurvivalResult]]
    comparisons: Mapping[str, Comparison | JointComparison] = field(default_factory=dict)
    cutoffs: Mapping[str, Result] = field(default_factory=dict)

    def view(self) -> View:
        analyses = {k: {n: r.view() for n, r in by.items()} for k, by in self.analyses.items()}
        comparisons = {key: each.view() for key, each in self.comparisons.items()}
        cutoffs = {name: each.view() for name, each in self.cutoffs.items()}
        every = [v for views in (*analyses.values(), comparisons, cutoffs) for v in views.values()]
        scores = next(iter(self.analyses.values()))
        lines = named_notes({name: [design_line(r.sample)] for name, r in scores.items()})
        return View(
            title="Time-to-event accuracy",
            lead=". ".join(lines),
            tables=[self.frame(), *self._differences()],
            parts={f"cutoff_{name}": view for name, view in cutoffs.items()},
            data={**analyses, "comparisons": comparisons},
            notes=self.notes,
            summary=" ".join(view.summary for view in every),
            methods=distinct_methods(every),
        )

    def frame(self) -> Table:
        rows = [
            (capitalized(label), name, result._measure(metric).estimate)
            for results in self.analyses.values()
            for metric, label in _labels(results).items()
            for name, result in results.items()
        ]
        labels = {"figure": "", "score": "Score", "estimate": "Estimate"}
        return Table.of_rows("figures", "", labels, rows)

    def charts(self) -> Charts:
        offered = {
            kind: partial(self._overlay, key, own)
            for kind, (key, own) in _CHARTS.items()
            if key in self.analyses and own in next(iter(self.analyses[key].values())).charts()
        }
        return {**offered, "forest": self._forest}

    def _notes(self) -> Iterator[str]:
        notes: dict[str, list[str]] = {}
        for results in (*self.analyses.values(), self.cutoffs):
            for name, result in results.items():
                notes.setdefault(name, []).extend(result.notes)
        yield from named_notes({name: dict.fromkeys(own) for name, own in notes.items()})
        for comparison in self.comparisons.values():
            yield from comparison.notes

    def _differences(self) -> Iterator[Table]:
        rows: list[tuple[object, ...]] = []
        for found in self.comparisons.values():
            if isinstance(found, JointComparison):
                label = capitalized(found._contrast.statistics[0].label)
                rows.append((label, "all, jointly", None, P(found.p), found.n))
            pairs = [found, *found.also.values()] if isinstance(found, Comparison) else found.pairs
            for pair in pairs:
                label = capitalized(pair._contrast.statistics[0].label)
                rows.append((label, " − ".join(pair.names), pair.difference, P(pair.p), pair.n))
        if rows:
            side = "p" if pair.alternative == "two-sided" else f"p, {pair.alternative}"
            labels = {"figure": "", "pair": "", "difference": "Difference", "p": side, "n": "n"}
            yield Table.of_rows(None, "Comparisons, not adjusted for their number", labels, rows)

    def _overlay(self, key: str, kind: str) -> Picture:
        return overlay([result.charts()[kind]() for result in self.analyses[key].values()])

    def _forest(self) -> Chart:
        results = self.analyses["concordance"]
        estimates = {name: result._measure("c").estimate for name, result in results.items()}
        caption = "Each score's concordance with its confidence interval."
        return forest(estimates, _labels(results)["c"], [0.5], caption)


def _labels(results: Mapping[str, SurvivalResult]) -> dict[str, str]:
    first = next(iter(results.values()))
    return {metric: first._measure(metric).label for metric in first._metrics()}
