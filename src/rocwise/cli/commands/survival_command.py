"""`rocwise survival`."""

from dataclasses import dataclass
from typing import Annotated, Any

import rocwise as rw

from ...core.errors import InputError
from ...core.options import RESAMPLED
from ...files import Dataset
from ...methods.result import Result
from ..inputs import Input
from ..options import Design, Hypothesis, Intervals, Resampling, column, given, option

_Texts = list[str] | None


@dataclass
class Outcome:
    """The columns of follow-up, and the event's labels."""

    time: Annotated[str | None, column("The time to the event or to censoring.")] = None
    event: Annotated[str | None, column("How follow-up ended.")] = None
    positive: Annotated[_Texts, option("The event's label. Repeatable.", "Columns", "LABEL")] = None
    negative: Annotated[_Texts, option("Censoring's label. Repeatable.", "Columns", "LABEL")] = None
    cause: Annotated[
        _Texts, option("The event's label, where the others compete with it.", "Columns", "LABEL")
    ] = None

    def arguments(self, data: Dataset) -> dict[str, Any]:
        """The library's arguments."""
        assert self.event is not None
        typed = given(positive=self.positive, negative=self.negative, cause=self.cause)
        labels: dict[str, Any] = {}
        if self.cause and self.negative == ["0"]:  # which stands even if nobody was censored
            labels["negative"] = 0
        for key in typed.keys() - labels.keys():
            labels[key] = [data.label(self.event, text) for text in typed[key]]
        return {"time": self.time, "event": self.event, "data": data, **labels}


@dataclass
class Analyses:
    """Which figures to give."""

    method: Annotated[str, option("The concordance.", "Analysis", "harrell|uno")] = "harrell"
    tau: Annotated[float | None, option("Concordances count events to here.", "Analysis")] = None
    horizon: Annotated[
        list[float] | None, option("A time to give the AUC at. Repeatable.", "Analysis", "TIME")
    ] = None
    controls: Annotated[
        str | None, option("With --cause: non_cases or event_free.", "Analysis", "NAME")
    ] = None
    incident: Annotated[
        str | None,
        option("Add the incident/dynamic AUC; prefer smoothed.", "Analysis", "smoothed|ranks|cox"),
    ] = None
    brier: Annotated[
        bool, option("Scores are risks by the horizon: add Brier's.", "Analysis", None, "--brier")
    ] = False
    threshold: Annotated[
        float | None, option("Add the 2×2 table at the horizon, at this score.", "Analysis")
    ] = None
    cutpoint: Annotated[
        str | None, option("Choose that score by a criterion, such as youden.", "Analysis", "NAME")
    ] = None

    def check(self, outcome: Outcome, directions: list[str]) -> None:
        """Refuse the options that do not go together."""
        wanted = given(brier=self.brier or None, threshold=self.threshold, cutpoint=self.cutpoint)
        if wanted and len(self.horizon or ()) != 1:
            raise InputError(f"--{next(iter(wanted))} is for one horizon. Give --horizon once.")
        if self.threshold is not None and self.cutpoint:
            raise InputError("--cutpoint chooses the threshold. Give it or --threshold.")
        if self.brier and "lower" in directions:
            raise InputError("--brier needs risks of the event, so --direction cannot be lower.")
        if self.incident not in (None, "smoothed", "ranks", "cox"):
            raise InputError(f"--incident is {self.incident!r}. Choose smoothed, ranks or cox.")
        if self.incident and outcome.cause:
            raise InputError(
                "--incident takes no --cause. For a cause-specific analysis, give the event as "
                "--positive, and each other label as --negative."
            )

    def of(self, direction: str, shared: dict[str, Any], resampling: Any) -> dict[str, Any]:
        """One score's results, by the name of their function."""
        ranked: dict[str, Any] = shared | {"direction": direction}
        weighed = ranked | resampling | {"controls": self.controls}
        found: dict[str, Any] = {}
        found["concordance"] = rw.concordance(method=self.method, tau=self.tau, **weighed)
        one = self.horizon[0] if self.horizon and len(self.horizon) == 1 else None
        if self.horizon:
            found["time_roc"] = rw.time_roc(horizon=self.horizon if one is None else one, **weighed)
        if self.brier:
            assert one is not None
            found["time_brier"] = rw.time_brier(horizon=one, **shared, **resampling)
        if self.incident:
            at = None if self.incident == "ranks" else one
            found["incident_roc"] = rw.incident_roc(
                method=self.incident, tau=self.tau, horizon=at, **ranked
            )
        return found

    def check_scale(self, data: Dataset, score: str) -> None:
        """Refuse a score whose values, and not just their order, are needed but in doubt."""
        if self.brier or self.incident == "cox":
            data.require_measured(score, "The Brier score" if self.brier else "The Cox model")
        if self.threshold is not None or self.cutpoint:
            data.require_scale(score, "A cut-off", self.threshold)


def run(
    source: Input,
    outcome: Outcome,
    analyses: Analyses,
    design: Design,
    intervals: Intervals,
    resampling: Resampling,
    hypothesis: Hypothesis,
    score: Annotated[_Texts, column("A marker or a predicted risk. Repeat to compare.")] = None,
    direction: Annotated[
        _Texts,
        option("Which scores mean higher risk: once, or for each.", "Columns", "higher|lower"),
    ] = None,
) -> Result:
    """Time-to-event outcomes: concordance, the AUC at horizons, cut-offs and the Brier score.

    Intervals: score, wald, logit, bootstrap, bca.

    Figures: time, curve, incident, incident_curve, forest.
    """
    from ...methods.curve_sets.api import each_direction, named_scores
    from ...methods.survival import SurvivalStudy

    if outcome.time is None or outcome.event is None or not score:
        raise InputError("Name the three columns: --time COLUMN --event COLUMN --score COLUMN.")
    names = list(named_scores(score))
    directions = each_direction(direction or "higher", len(names))
    analyses.check(outcome, directions)
    if len(names) == 1 and hypothesis != Hypothesis():
        raise InputError("--alternative and --margin compare scores. Give --score twice.")
    if resampling.stratified is not None:
        raise InputError("--stratified cannot apply: censoring hides the classes. Leave it out.")
    data = source.read([outcome.time, *names, *design.numeric], [outcome.event, *design.labels])
    data.require_measured(outcome.time, "A time-to-event analysis")
    shared = outcome.arguments(data) | design.arguments() | intervals.arguments()
    drawing = resampling.arguments()
    for_intervals = drawing if intervals.interval in RESAMPLED or not analyses.cutpoint else {}
    found: dict[str, dict[str, Any]] = {}
    for name, way in zip(names, directions, strict=True):
        analyses.check_scale(data, name)
        for key, result in analyses.of(way, shared | {"score": name}, for_intervals).items():
            found.setdefault(key, {})[name] = result
    comparisons = {
        key: rw.compare(*results.values(), paired=True, **hypothesis.arguments())
        for key, results in found.items()
        if len(results) > 1
    }
    cutoffs: dict[str, Result] = {}
    for name, curve in found.get("time_roc", {}).items():
        if analyses.cutpoint:
            cutoffs[name] = rw.cutpoint(curve, analyses.cutpoint, **drawing)
        elif analyses.threshold is not None:
            cutoffs[name] = rw.at_threshold(curve, analyses.threshold)
    return SurvivalStudy(found, comparisons, cutoffs)
