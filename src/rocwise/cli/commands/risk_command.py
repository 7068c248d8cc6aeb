"""`rocwise risk`."""

from dataclasses import dataclass
from typing import Annotated, Any

import rocwise as rw

from ...core.errors import InputError, listing
from ...methods.result import Result
from ..inputs import Scores
from ..options import Intervals, Resampling, given, option


@dataclass
class SmoothingOptions:
    """How observed rates are estimated."""

    span: Annotated[float | None, option("The smoother's span; 0.75.", "Calibration")] = None
    degree: Annotated[int | None, option("The smoother's degree; 2.", "Calibration")] = None
    bins: Annotated[int | None, option("The number of bins for ECE; 10.", "Calibration")] = None
    binning: Annotated[str | None, option("quantile or width.", "Calibration", "NAME")] = None


@dataclass
class Preferences:
    """The risk thresholds, as they are or as costs."""

    thresholds: Annotated[
        list[float] | None,
        option(
            "A risk to treat from. Repeat for more; by default a whole curve.", "Utility", "RISK"
        ),
    ] = None
    cost_fn: Annotated[
        float | None, option("The cost of a missed event, which implies a threshold.", "Utility")
    ] = None
    cost_fp: Annotated[float | None, option("The cost of a needless treatment; 1.", "Utility")] = (
        None
    )

    def arguments(self) -> dict[str, Any]:
        """The library's arguments."""
        if self.cost_fn is None:
            if self.cost_fp is not None:
                raise InputError("--cost-fp means something only against --cost-fn. Give both.")
            return given(thresholds=self.thresholds)
        implied = rw.risk_threshold(**given(cost_fn=self.cost_fn, cost_fp=self.cost_fp))
        return {"thresholds": sorted({implied, *(self.thresholds or ())})}


def run(
    scores: Scores,
    smoothing: SmoothingOptions,
    preferences: Preferences,
    intervals: Intervals,
    resampling: Resampling,
    categories: Annotated[
        list[float] | None,
        option(
            "A limit between categories of risk, for the NRI. Repeat for more.", "Utility", "RISK"
        ),
    ] = None,
) -> Result:
    """Validate predicted risks: AUC, calibration, overall measures and net benefit.

    Each --score is a model's probability of the event. Several are compared, and two are also
    reclassified from the first (old) to the second (new).

    Intervals: score, wald, bootstrap. The AUC keeps its score interval.

    Figures: both, calibration, bins, net_benefit, standardized, interventions_avoided, risks.
    """
    from ...methods.risk import Validation

    study = scores.read()
    if categories and len(study.scores) != 2:
        raise InputError("--categories is for the NRI of two models. Give --score twice: old, new.")
    for name in study.scores:
        study.data.require_measured(name, "Calibration")
    curves = study.curves(level=intervals.level)
    options = intervals.arguments() | resampling.arguments()
    found = {c.name: rw.calibration(c, **given(**vars(smoothing)), **options) for c in curves}
    moves = None
    if len(curves) == 2:
        moves = rw.reclassification(*curves, categories=categories, **options)
    return Validation(
        f"Validation of {listing(found)}",
        found,
        rw.compare(*found.values(), paired=True) if len(curves) > 1 else None,
        "calibration",
        decision_curve=rw.decision_curve(*curves, **preferences.arguments(), **options),
        reclassification=moves,
    )
