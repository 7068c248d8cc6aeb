"""Every analysis that a paper on a test or a risk model reports, made from one set of curves."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...core.caching import cached
from ...core.errors import InputError, listing, plural
from ...core.options import RESAMPLES
from ...view.charts import Panels, forest
from ...view.content import Table, View
from ...view.wording import distinct_methods, named_notes
from ..comparison.api import compare
from ..curve_sets.curve_set import CurveSet
from ..curves.result import Curve
from ..cutoffs import Cutpoint, cutpoint
from ..cutoffs.result import CorrectedRates
from ..imbalance import PrecisionRecall, precision_recall
from ..result import Charts, Result
from ..risk import Calibration, calibration, decision_curve
from ..tables import TwoByTwo, at_threshold


@dataclass(frozen=True, eq=False, repr=False)
class Study(Result):
    """What [`study`][rocwise.study] returns. Each mapping is by the score's name.

    Attributes:
        roc: The curves, their comparison and their groups.
        thresholds: The cut-offs that were given, or that a score of two values implies.
        cutpoints: The cut-offs that were chosen here.
        prespecified: Whether the cut-offs were given.
        prevalence: The prevalence at which predictive values are given too.
        calibrations: Empty unless the scores are risks.
        decisions: The decision curves, where the scores are risks.
    """

    roc: CurveSet
    thresholds: Mapping[str, Any]
    cutpoints: Mapping[str, Cutpoint]
    prespecified: bool
    prevalence: float | None = None
    calibrations: Mapping[str, Calibration] = field(default_factory=dict)
    decisions: Result | None = None

    @cached
    def tables(self) -> dict[str, TwoByTwo]:
        """The 2×2 tables at the cut-offs."""
        return {name: self._at_cutoff(name, curve) for name, curve in self.roc.curves.items()}

    @cached
    def predictive(self) -> dict[str, TwoByTwo]:
        """The tables at the stated prevalence; empty without one."""
        curves = {} if self.prevalence is None else self.roc.curves
        return {name: self._at_cutoff(name, x, self.prevalence) for name, x in curves.items()}

    @cached
    def precision_recall(self) -> dict[str, PrecisionRecall]:
        """The precision-recall curves, at the sample's prevalence."""
        return {name: precision_recall(curve) for name, curve in self.roc.curves.items()}

    @cached
    def subgroups(self) -> dict[str, dict[str, TwoByTwo]]:
        """Each group's table by its label, at the one cut-off that all groups share."""
        groups = self.roc.groups
        return {
            name: {label: self._at_cutoff(name, x.curves[name]) for label, x in groups.items()}
            for name in (self.roc.curves if groups else ())
        }

    def view(self) -> View:
        named: dict[str, Mapping[str, Result]] = {
            "cutpoints": self.cutpoints,
            "tables": self.tables,
            "predictive": self.predictive,
            "precision_recall": self.precision_recall,
            "calibrations": self.calibrations,
        }
        views = {key: {name: x.view() for name, x in found.items()} for key, found in named.items()}
        roc = self.roc.view()
        decisions = [] if self.decisions is None else [self.decisions.view()]
        # The tables at a stated prevalence name every method that the plain ones do.
        told = [group for key, group in views.items() if key != "tables" or not self.predictive]
        every = [roc, *(view for group in told for view in group.values()), *decisions]
        kind = "Validation" if self.calibrations else "Diagnostic accuracy"
        return View(
            title=f"{kind} of {listing(self.roc.curves)}",
            lead=roc.lead,
            tables=[*roc.tables, self.frame(), *self._calibration_table()],
            parts=roc.parts,
            data={
                **roc.data,
                **views,
                "decisions": decisions[0] if decisions else None,
                "subgroups": {name: self._subgroup_table(name) for name in self.subgroups},
            },
            notes=self.notes,
            summary=" ".join(view.summary for view in every),
            methods=distinct_methods(every),
        )

    def frame(self) -> Table:
        rows = []
        for name, table in self.tables.items():
            rates = self._rates(name)
            rows.append((name, table.rule, rates.sensitivity, rates.specificity))
        labels = {"score": "Score", "rule": "Positive when", "sensitivity": "Sensitivity"}
        title = f"At the {'prespecified ' * self.prespecified}cut-off"
        if self.cutpoints:
            title = "At an exploratory cut-off, corrected for its having been chosen on these rows"
        return Table.of_rows("cutoffs", title, labels | {"specificity": "Specificity"}, rows)

    def _rates(self, name: str) -> CorrectedRates | TwoByTwo:
        """The sensitivity and specificity to expect: corrected, if the cut-off was chosen here."""
        return self.cutpoints[name].corrected if name in self.cutpoints else self.tables[name]

    def _subgroup_table(self, name: str) -> Table:
        """One score's figures in each group."""
        labels = {"group": f"{self.roc.by}", "n_positive": "Positive", "n_negative": "Negative"}
        labels |= {"sensitivity": "Sensitivity", "specificity": "Specificity", "auc": "AUC"}
        rows = []
        for label, table in self.subgroups[name].items():
            curve = self.roc.groups[label].curves[name]
            sizes = curve.n_positive, curve.n_negative
            rows.append((label, *sizes, table.sensitivity, table.specificity, curve.auc))
        return Table.of_rows("subgroups", f"{self.tables[name].label}, by group", labels, rows)

    def _subgroup_forest(self, name: str) -> Panels:
        """One score's sensitivity, specificity and AUC in each group, against those overall."""
        table, charts = self.tables[name], []
        overall = table.sensitivity, table.specificity, self.roc.curves[name].auc
        groups, _, _, *columns = self._subgroup_table(name).fields
        for column, in_all in zip(columns, overall, strict=True):
            rows = {
                f"{groups.label}: {x}": y for x, y in zip(groups.values, column.values, strict=True)
            }
            charts.append(forest(rows | {"All": in_all}, column.label, [in_all.value]))
        caption = f"Subgroups at one shared cut-off, {table.label}. Dotted: all rows together."
        return Panels(charts, columns=1, caption=caption)

    def charts(self) -> Charts:
        if not self.subgroups:
            return self.roc.charts()
        return {**self.roc.charts(), "subgroups": self._forests}

    def _notes(self) -> Iterator[str]:
        yield from self.roc.notes
        families: Sequence[Mapping[str, Result]] = (
            {**self.tables, **self.cutpoints},
            self.calibrations,
        )
        for results in families:
            said = {name: curve.notes for name, curve in self.roc.curves.items()}
            yield from named_notes(
                {
                    name: [x for x in result.notes if x not in said[name]]
                    for name, result in results.items()
                }
            )

    def _at_cutoff(self, name: str, curve: Curve, prevalence: float | None = None) -> TwoByTwo:
        chosen = self.cutpoints.get(name)
        threshold = self.thresholds[name] if chosen is None else chosen.threshold
        return at_threshold(curve, threshold, prevalence=prevalence)

    def _calibration_table(self) -> Iterator[Table]:
        if self.calibrations:
            keys = {"oe_ratio": "O:E ratio", "slope": "Slope", "brier": "Brier score"}
            rows = [(n, *(getattr(x, key) for key in keys)) for n, x in self.calibrations.items()]
            yield Table.of_rows(None, "Calibration", {"score": "Score", **keys}, rows)

    def _forests(self) -> Panels:
        each = [self._subgroup_forest(name) for name in self.subgroups]
        charts = [
            chart for row in zip(*(panels.charts for panels in each), strict=True) for chart in row
        ]
        return Panels(charts, len(each), " ".join(panels.caption for panels in each))


def study(
    *curves: Curve | CurveSet,
    threshold: Any = None,
    prevalence: float | None = None,
    risk: bool = False,
    resamples: int = RESAMPLES,
    seed: int = 0,
) -> Study:
    """All that a paper reports of a test: pass it to [`report`][rocwise.report].

    To the curves it adds the 2×2 table at a cut-off, predictive values, precision-recall, and each
    group's figures at that same cut-off. Without a `threshold`, the cut-off is the one with the
    highest Youden index in these rows, and is marked as exploratory.

    Args:
        curves: Results of [`roc`][rocwise.roc], or one of [`roc_curves`][rocwise.roc_curves].
        threshold: A cut-off that was fixed before these data were seen, or one for each score.
        prevalence: The prevalence where the test will be used, for predictive values.
        risk: Whether the scores are predicted risks. That adds calibration and decision curves.
        resamples: The bootstrap's, for an exploratory cut-off.
        seed: Its seed.

    Examples:
        >>> import rocwise as rw
        >>> curve = rw.roc("diagnosis", "radius", data=rw.breast_cancer(), positive="malignant")
        >>> rw.study(curve, threshold=15).tables["radius"].tp
        161
    """
    roc = _as_set(curves)
    if threshold is not None and (resamples, seed) != (RESAMPLES, 0):
        raise InputError("resamples and seed cannot apply to a given threshold. Leave them out.")
    fixed = _of_decisions(roc) if threshold is None else _stated(roc, threshold, risk)
    searched = {name: curve for name, curve in roc.curves.items() if name not in fixed}
    result = Study(
        roc,
        fixed,
        {name: cutpoint(c, resamples=resamples, seed=seed) for name, c in searched.items()},
        threshold is not None,
        prevalence,
        {name: calibration(curve) for name, curve in roc.curves.items() if risk},
        decision_curve(*roc.curves.values()) if risk else None,
    )
    _ = result.tables, result.predictive  # so that a bad threshold or prevalence raises now
    return result


def _as_set(given: Sequence[Any]) -> CurveSet:
    if len(given) == 1 and isinstance(given[0], CurveSet):
        return given[0]
    if not given or not all(isinstance(each, Curve) for each in given):
        raise InputError("study takes one or more results of roc, or one of roc_curves.")
    curves = {curve.name: curve for curve in given}
    if len(curves) < len(given):
        raise InputError("Some of these curves share a name. Give each its own, with name=.")
    return CurveSet(curves, compare(*given) if len(given) > 1 else None)


def _stated(roc: CurveSet, threshold: Any, risk: bool) -> dict[str, Any]:
    given = list(threshold) if isinstance(threshold, list | tuple | np.ndarray) else [threshold]
    given *= len(roc.curves) if risk and len(given) == 1 else 1
    if len(given) != len(roc.curves):
        raise InputError(
            f"Got {plural(len(given), 'threshold')} for {plural(len(roc.curves), 'score')}. "
            "Give one threshold for each score, in their order."
        )
    return dict(zip(roc.curves, given, strict=True))


def _of_decisions(roc: CurveSet) -> dict[str, Any]:
    """The thresholds of scores with two values, where there is nothing to choose."""
    for name, curve in roc.curves.items():
        if curve._tally.n_levels < 2:
            raise InputError(
                f"Every row has the same {name!r}, so it has no cut-off. Leave it out."
            )
    return {n: c.thresholds.tolist()[1] for n, c in roc.curves.items() if c._tally.n_levels == 2}
