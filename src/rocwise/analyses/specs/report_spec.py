"""`rocwise report`."""

from itertools import cycle

import rocwise as rw

from ...files import Dataset
from ...methods.curves.api import INTERVALS
from ...methods.findings import Findings
from ..analysis import Hypothesis, Intervals, Resampling, intervals
from ..scores import ScoreAnalysis
from ..spec import column, option


class ReportSpec(Hypothesis, Resampling, Intervals, ScoreAnalysis, topic="Study"):
    """A whole study as one document: curves, cut-off, checks, and text for the paper.

    Name the document with -o: report.html, report.docx or tables.xlsx.
    """

    threshold: tuple[str, ...] = option(
        "A cut-off that was fixed in advance: one for each score.", (), role="threshold", of="score"
    )
    prevalence: float | None = option("The prevalence where the test will be used.")
    risk: bool = option("The scores are predicted risks.", False)
    by: str | None = column("labels", "Subgroups, analysed at one shared cut-off.", topic="Study")
    interval: str | None = intervals(*INTERVALS)

    def run(self, data: Dataset) -> Findings:
        stated = [self.cut(data, *pair) for pair in zip(cycle(self.score), self.threshold)]
        # The bootstrap serves an exploratory cut-off, the AUC's interval, or both.
        for_curves = self.resampling_for(self.resampled, others_draw=not stated)
        options = self.intervals | self.hypothesis | for_curves | self.given("stratified", "by")
        return rw.study(
            self.curve_set(data, **options),
            threshold=stated or None,
            **self.given("prevalence", "risk", *(() if stated else ("resamples", "seed"))),
        )
