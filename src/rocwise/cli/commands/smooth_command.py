"""`rocwise smooth`."""

from typing import Annotated

import rocwise as rw

from ...methods.result import Result
from ..inputs import Scores
from ..options import Intervals, Resampling, option
from ..several import Several


def run(
    scores: Scores,
    intervals: Intervals,
    resampling: Resampling,
    several: Several,
    method: Annotated[str, option("binormal, moments, probit or kernel.", "Fit", "NAME")] = (
        "binormal"
    ),
    bandwidth: Annotated[
        float | None, option("The kernel's SD; by default Silverman's rule.", "Fit")
    ] = None,
) -> Result:
    """Fit a smooth ROC curve: by default the maximum-likelihood binormal one.

    Intervals: score, wald, bootstrap, bca.

    Figures: curve, probit.
    """
    from ...methods.fitted.api import ON_THE_SCALE

    study = scores.read()
    for score in study.scores if method in ON_THE_SCALE else ():
        study.data.require_measured(score, f"The {method} fit")
    options = intervals.arguments() | resampling.arguments()
    fits = [rw.smooth(curve, method, bandwidth=bandwidth, **options) for curve in study.curves()]
    return several.result("Smooth ROC curves", "fits", fits)
