"""`rocwise report`."""

from itertools import cycle
from typing import Annotated, Any

import rocwise as rw

from ...core.errors import InputError
from ...core.options import RESAMPLED
from ...methods.result import Result
from ..inputs import Scores
from ..options import Hypothesis, Intervals, Resampling, column, option
from ..outputs import Output


def run(
    scores: Scores,
    intervals: Intervals,
    resampling: Resampling,
    hypothesis: Hypothesis,
    output: Output,
    threshold: Annotated[
        list[str] | None,
        option("A cut-off that was fixed in advance: one for each score.", "Study", "VALUE"),
    ] = None,
    prevalence: Annotated[
        float | None, option("The prevalence where the test will be used.", "Study")
    ] = None,
    risk: Annotated[
        bool, option("The scores are predicted risks.", "Study", None, "--risk")
    ] = False,
    by: Annotated[str | None, column("Subgroups, analysed at one shared cut-off.", "Study")] = None,
) -> Result:
    """A whole study as one document: curves, cut-off, checks, and text for the paper.

    Name the document with -o: report.html, report.docx or tables.xlsx.
    """
    if not (output.output or output.figures or output.as_json):
        raise InputError("Say where the report goes, as in: -o report.html")
    study = scores.read(labels=[] if by is None else [by])
    for name in study.scores:
        if risk:
            study.data.require_measured(name, "Calibration")
        study.data.require_scale(name, "A cut-off")
    stated = [study.threshold(*pair) for pair in zip(cycle(study.scores), threshold or ())]
    # The bootstrap serves an exploratory cut-off, the AUC's interval, or both.
    for_cutoff: dict[str, Any] = {"resamples": resampling.resamples, "seed": resampling.seed}
    for_curves = resampling.arguments()
    if threshold:
        for_cutoff = {}
    elif intervals.interval not in RESAMPLED:
        for_curves = {key: value for key, value in for_curves.items() if key not in for_cutoff}
    curves = study.curve_set(by=by, **intervals.arguments(), **hypothesis.arguments(), **for_curves)
    return rw.study(
        curves, threshold=stated or None, prevalence=prevalence, risk=risk, **for_cutoff
    )
