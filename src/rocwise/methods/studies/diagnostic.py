"""Every analysis that a paper on a test or a risk model reports, made from one set of curves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, cast

import numpy as np

from ...core.errors import InputError, listing, plural
from ...core.messages import Setting
from ...core.options import RESAMPLES
from ...view.content import Table
from ..comparison.api import compare
from ..curve_sets.curve_set import CurveSet
from ..curve_sets.sections import GroupSection
from ..curves.result import Curve
from ..cutoffs.api import cutpoint
from ..cutoffs.result import Cutpoint
from ..findings import ONLY, AbsentSection, Findings, Section
from ..imbalance.precision_curve import PrecisionRecall, precision_recall
from ..result import Charts, Result
from ..risk.calibration_result import Calibration
from ..risk.validation import validation_sections
from ..tables.api import at_threshold
from ..tables.result import TwoByTwo
from . import sections


@dataclass(frozen=True, eq=False, repr=False)
class Study(Findings):
    """What [`study`][rocwise.study] returns. Each mapping is by the score's name.

    Attributes:
        roc: The curves, their comparison and their groups.
        thresholds: The cut-offs that were given, or that a score of two values implies.
        prespecified: Whether the cut-offs were given.
        prevalence: The prevalence at which predictive values are given too.
    """

    roc: CurveSet
    thresholds: Mapping[str, Any]
    prespecified: bool
    prevalence: float | None

    @property
    def cutpoints(self) -> Mapping[str, Cutpoint]:
        """The cut-offs that were chosen here."""
        return self.section("cutpoints").results

    @property
    def tables(self) -> Mapping[str, TwoByTwo]:
        """The 2×2 tables at the cut-offs."""
        return self.section("tables").results

    @property
    def predictive(self) -> Mapping[str, TwoByTwo]:
        """The tables at the stated prevalence; empty without one."""
        return self.section("predictive").results

    @property
    def precision_recall(self) -> Mapping[str, PrecisionRecall]:
        """The precision-recall curves, at the sample's prevalence."""
        return self.section("precision_recall").results

    @property
    def calibrations(self) -> Mapping[str, Calibration]:
        """Empty unless the scores are risks."""
        return self.section("calibrations").results

    @property
    def decisions(self) -> Result | None:
        """What `decision_curve` gives, where the scores are risks."""
        found = self.section("decisions").results.get(ONLY)
        return (
            found if found is None or len(found.curves) > 1 else next(iter(found.curves.values()))
        )

    @property
    def subgroups(self) -> Mapping[str, Mapping[str, TwoByTwo]]:
        """Each group's table by its label, at the one cut-off that all groups share."""
        return self._subgroups.groups

    def frame(self) -> Table:
        return self.section("tables").tables()[0]

    def charts(self) -> Charts:
        return {**self.roc.charts(), **self._subgroups.charts()}

    @property
    def _subgroups(self) -> sections.SubgroupTables:
        return cast(sections.SubgroupTables, self.section("subgroups"))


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
    group's rates at that same cut-off. Without a `threshold`, the cut-off is the one with the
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
    validation = validation_sections(list(roc.curves.values())) if risk else []
    return assembled_study(roc, validation, threshold, prevalence, resamples=resamples, seed=seed)


def assembled_study(
    roc: CurveSet,
    validation: Sequence[Section],
    threshold: Any = None,
    prevalence: float | None = None,
    **resampling: Any,
) -> Study:
    """The study of these curves. Where they are risks, `validation` has the sections on that."""
    curves, risk, given = roc.curves, bool(validation), threshold is not None
    fixed = _stated(roc, threshold, risk) if given else _of_decisions(roc, risk)
    chosen = {name: cutpoint(c, **resampling) for name, c in curves.items() if name not in fixed}
    cuts = {name: chosen[name].threshold if name in chosen else fixed[name] for name in curves}
    tables = {name: at_threshold(curves[name], cut) for name, cut in cuts.items()}
    stated = {} if prevalence is None else cuts
    predictive = {
        x: at_threshold(curves[x], cut, prevalence=prevalence) for x, cut in stated.items()
    }
    precision = {name: precision_recall(curve) for name, curve in curves.items()}
    groups = {
        name: {label: at_threshold(each.curves[name], cut) for label, each in roc.groups.items()}
        for name, cut in (cuts if roc.groups else {}).items()
    }
    parts = [
        sections.Discrimination("Discrimination", "curves", curves, roc.comparison),
        sections.Distributions("Scores by class", "scores", {}, curves=list(curves.values())),
        *(validation or [Section("", "calibrations", {}), AbsentSection("", "decisions", {})]),
        sections.ChosenCutoffs("At the cut-off", "cutpoints", chosen),
        sections.CutoffTables("At the cut-off", "tables", tables, None, chosen, predictive, given),
        sections.PredictiveValues("Predictive values", "predictive", predictive, None, tables),
        sections.StudyPrecision("Precision and recall", "precision_recall", precision),
        *(replace(x, illustrated=False) for x in roc.sections if isinstance(x, GroupSection)),
        sections.SubgroupTables(
            "Subgroups", "subgroups", {}, roc=roc, overall=tables, groups=groups
        ),
    ]
    title = f"{'Validation' if risk else 'Diagnostic accuracy'} of {listing(curves)}"
    return Study(title, parts, roc, fixed, given, prevalence)


def _as_set(given: Sequence[Any]) -> CurveSet:
    if len(given) == 1 and isinstance(given[0], CurveSet):
        return given[0]
    if not given or not all(isinstance(each, Curve) for each in given):
        raise InputError("study takes one or more results of roc, or one of roc_curves.")
    curves = {curve.name: curve for curve in given}
    if len(curves) < len(given):
        raise InputError(
            "Some of these curves share a name. Give each its own, with ", Setting("name"), "."
        )
    return CurveSet._of_curves(curves, compare(*given) if len(given) > 1 else None)


def _stated(roc: CurveSet, threshold: Any, risk: bool) -> dict[str, Any]:
    given = list(threshold) if isinstance(threshold, list | tuple | np.ndarray) else [threshold]
    given *= len(roc.curves) if risk and len(given) == 1 else 1
    if len(given) != len(roc.curves):
        raise InputError(
            f"Got {plural(len(given), 'threshold')} for {plural(len(roc.curves), 'score')}. "
            "Give one threshold for each score, in their order."
        )
    return dict(zip(roc.curves, given, strict=True))


def _of_decisions(roc: CurveSet, risk: bool) -> dict[str, Any]:
    """The thresholds of scores with two values, and of one risk for all: nothing is to choose."""
    for name, curve in roc.curves.items():
        if curve._tally.n_levels < 2 and not risk:
            raise InputError(
                f"Every row has the same {name!r}, so it has no cut-off. Leave it out."
            )
    return {n: c.thresholds.tolist()[1] for n, c in roc.curves.items() if c._tally.n_levels <= 2}
