"""`rocwise pr`."""

from typing import Annotated

import rocwise as rw

from ...core.errors import InputError
from ...core.options import RESAMPLED
from ...methods.result import Result
from ..inputs import Scores
from ..options import Hypothesis, Intervals, Resampling, given, option


def run(
    scores: Scores,
    intervals: Intervals,
    resampling: Resampling,
    hypothesis: Hypothesis,
    prevalence: Annotated[
        float | None, option("The share of positives where the score will be used.", "Analysis")
    ] = None,
    depths: Annotated[
        list[float] | None,
        option(
            "A top share of rows to give gain and lift at. Repeat for more.", "Analysis", "SHARE"
        ),
    ] = None,
    metric: Annotated[
        str | None, option("average_precision (the default) or area.", "Comparison", "NAME")
    ] = None,
    method: Annotated[
        str | None, option("mover (the default), influence or bootstrap.", "Comparison", "NAME")
    ] = None,
) -> Result:
    """Precision-recall curves, average precision, gain and lift, and the comparison of scores.

    Intervals: score, logit, wald, bootstrap, bca.

    Figures: curve, band, gain, lift.
    """
    from ...methods.imbalance import PrecisionRecallSet

    curves = {curve.name: curve for curve in scores.read().curves()}
    comparing = given(metric=metric, method=method) | hypothesis.arguments()
    if len(curves) == 1 and comparing != Hypothesis().arguments():
        raise InputError(
            "--metric, --method, --alternative and --margin are for comparing scores. "
            "Give --score twice, or leave them out."
        )
    options = intervals.arguments() | given(prevalence=prevalence)
    if method == "bootstrap":
        comparing |= resampling.arguments()
    if method != "bootstrap" or intervals.interval in RESAMPLED:
        options |= resampling.arguments()
    found = {name: rw.precision_recall(curve, **options) for name, curve in curves.items()}
    gains = {name: rw.gain(c, **given(depths=depths), **options) for name, c in curves.items()}
    comparison = rw.compare(*found.values(), paired=True, **comparing) if len(found) > 1 else None
    title = f"Precision and recall at {next(iter(found.values()))._settings()}"
    return PrecisionRecallSet(title, found, comparison, "curves", gains=gains)
