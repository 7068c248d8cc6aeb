"""The Brier score at a horizon."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...core.caching import cached
from ...core.column_metadata import refuse_limits
from ...core.errors import InputError
from ...core.estimate import UNIT, Estimate
from ...core.influence import Influence
from ...core.labels import label_text
from ...core.messages import Note
from ...core.options import RESAMPLES, checked_options
from ...core.resampling import Resampler
from ...inference.pivots import ExplicitLimits, Pivot, TransformedWald, Wald
from ...kernels.arrays import Floats
from ...view.bibliography import GRAF_1999
from ...view.charts import Chart, forest
from ...view.content import Fact, Method, TidyRow, View
from ...view.wording import interval_method
from ..result import Charts
from . import wording
from .censoring import Censoring
from .follow_up import read_follow_up
from .horizon import Horizon
from .result import SurvivalResult
from .small_sample import MANY, CaseControlStatistic

INTERVALS = ("logit", "wald", "bootstrap", "bca")
_LOGIT = Method(
    "Confidence intervals for the Brier score were made on the logit scale from influence values, "
    f"with Student's t for under {MANY} effective cases or controls."
)
_LABELS = {"brier": "Brier score", "risk": "risk", "scaled_brier": "scaled Brier score"}


@dataclass(frozen=True, eq=False, repr=False)
class TimeBrier(SurvivalResult):
    """What [`time_brier`][rocwise.time_brier] returns."""

    horizon: float

    @property
    def brier(self) -> Estimate:
        """The mean squared gap between the predicted risk and the outcome. Lower is better."""
        return self._statistics["brier"].estimate

    @property
    def scaled_brier(self) -> Estimate:
        """1 − brier / null_brier: 1 is perfect, and under 0 is worse than one risk for all."""
        return self._statistics["scaled_brier"].estimate

    @property
    def risk(self) -> Estimate:
        """The observed risk by the horizon: Kaplan-Meier's, or Aalen-Johansen's with `cause`."""
        return self._statistics["risk"].estimate

    @property
    def null_brier(self) -> float:
        """The Brier score of predicting the observed risk for everybody."""
        return self.risk.value * (1 - self.risk.value)

    def _settings(self) -> str:
        return f"the horizon {label_text(self.horizon)}"

    def view(self) -> View:
        when = wording.at_time(self.horizon)
        estimate = Method(
            "Prediction error was measured by the Brier score, with "
            f"{wording.CENSORING_WEIGHTS}, and scaled against predicting the observed risk for "
            "all. Standard errors allowed for estimating the weights.",
            [GRAF_1999],
        )
        return self._view(
            title=f"Brier score of {self.name} {when}",
            facts=[
                Fact("brier", "Brier score", self.brier, f"{self.options.interval} interval"),
                Fact("null_brier", "With one risk for all", self.null_brier),
                Fact("scaled_brier", "Scaled Brier score", self.scaled_brier),
                Fact("risk", "Observed risk", self.risk),
            ],
            data={"horizon": self.horizon},
            summary=(
                f"The Brier score of {self.name} {when} was {self.brier}, and the scaled Brier "
                f"score {self.scaled_brier}."
            ),
            methods=[estimate, interval_method("the Brier score", self.options, {"logit": _LOGIT})],
        )

    def charts(self) -> Charts:
        return {"forest": self._chart}

    def _chart(self) -> Chart:
        caption = "The Brier score with its interval. The dotted line is one risk for everybody."
        label = self._statistics["brier"].label
        return forest({self.name: self.brier}, label, [self.null_brier], caption)

    def _notes(self) -> Iterator[Note]:
        yield from self.sample.rows.notes()
        yield from wording.horizon_notes(self._at)
        if self.scaled_brier.value < 0:
            yield Note(
                "worse-than-null",
                "These risks do worse than one risk for everybody. Check that they are risks of "
                "the event by this horizon, and not chances of survival.",
            )
        if self.brier.value in UNIT:
            yield Note(
                "no-interval",
                "Every risk is 0 or 1, and all are right or all wrong: no interval can be given.",
            )

    def _tidy_rows(self) -> Iterator[TidyRow]:
        return self._tidy_rows_at(self.horizon)

    def _compared_statistics(self) -> Mapping[str, CaseControlStatistic]:
        return {key: self._statistics[key] for key in ("brier", "scaled_brier")}

    @cached
    def _at(self) -> Horizon:
        return Horizon(self.sample, self.horizon)

    @cached
    def _terms(self) -> Floats:
        """Each row's squared error, and its outcome."""
        return np.array([(self._at.case - self.sample.key.astype(float)) ** 2, self._at.case])

    @cached
    def _statistics(self) -> dict[str, CaseControlStatistic]:
        return {key: self._statistic(place, key) for place, key in enumerate(_LABELS)}

    def _statistic(self, place: int, key: str) -> CaseControlStatistic:
        sample = self.sample
        statistic = CaseControlStatistic(
            label=f"{_LABELS[key]} {wording.at_time(self.horizon)}",
            value=float(self._values(sample.censoring)[place]),
            options=self.options,
            rows=sample.rows,
            bounds=(-math.inf, 1) if key == "scaled_brier" else UNIT,
            others={"logit": lambda: _transformed_wald(statistic)},
            influence=partial(self._influence, place),
            replicates=partial(self._replicates, place),
            order=lambda: (sample.key, *sample.order()),
            higher_is_better=key != "brier",
            roles=self._at.weighted_roc.roles,
        )
        return statistic

    def _values(self, censoring: Censoring) -> Floats:
        """The Brier score, the risk and the scaled score."""
        mass = censoring.mass
        brier, risk = self._terms @ (mass * self._at.weight_under(censoring)) / mass.sum()
        return np.array([brier, risk, 1 - brier / (risk * (1 - risk)) if 0 < risk < 1 else np.nan])

    def _influence(self, place: int) -> Influence:
        rows, (brier, risk, scaled) = self.sample.rows, self._values(self.sample.censoring)
        of_brier, of_risk = self._terms[0] - brier, self._terms[1] - risk
        with np.errstate(divide="ignore", invalid="ignore"):
            of_scaled = ((1 - scaled) * (1 - 2 * risk) * of_risk - of_brier) / (risk * (1 - risk))
        # The weights sum to the rows' mass whatever it is, so centred terms need no further part.
        values = self._at.derivative((of_brier, of_risk, of_scaled)[place])
        return Influence(rows, values / rows.masses.sum())

    def _replicates(self, place: int, resampler: Resampler) -> Floats:
        def statistic(mass: Floats) -> float:
            return float(self._values(Censoring(self.sample.stage, mass))[place])

        return resampler.run(lambda batch: np.array([*map(statistic, batch)]))


def _transformed_wald(statistic: CaseControlStatistic) -> Pivot:
    """Student's t on the logit scale; for the scaled score, on that of log(1 − value)."""
    value, se, df = statistic.value, math.sqrt(statistic.variance), statistic.df
    low, high = statistic.bounds
    if se < 1e-12 and low < value < high:  # as for a risk of 1/2 for all
        return Wald(value, 0.0, method="logit")
    if statistic.bounds == UNIT:
        return TransformedWald(value, se, method="logit", bounds=UNIT, df=df)
    ratio = TransformedWald(1 - value, se, bounds=(0, math.inf))
    return ExplicitLimits(value, se, lambda z: 1 - ratio.limit(-z), method="logit", df=df)


def time_brier(
    time: Any,
    event: Any,
    score: Any,
    *,
    horizon: float,
    data: Any = None,
    positive: Any = None,
    negative: Any = None,
    cause: Any = None,
    counts: Any = None,
    weights: Any = None,
    cluster: Any = None,
    missing: str = "raise",
    level: float = 0.95,
    interval: str = "logit",
    resamples: int = RESAMPLES,
    seed: int = 0,
    name: str | None = None,
) -> TimeBrier:
    """The mean squared error of risks predicted for a horizon, under censoring (Graf 1999).

    It judges calibration and discrimination together. It is small whenever the event is rare, so
    read it beside the scaled score. A competing event by the horizon is an outcome of 0. The
    weights are those of [`time_roc`][rocwise.time_roc], and so are the other arguments.

    Args:
        score: Each row's predicted risk of the event by `horizon`, from 0 to 1. For a predicted
            chance of survival, give 1 minus it.
        horizon: The time that the risks are for.
        interval: `"logit"`, `"wald"`, `"bootstrap"` or `"bca"`.

    Examples:
        >>> import rocwise as rw
        >>> time, died = [2, 3, 5, 8, 9, 12], [1, 1, 0, 1, 1, 0]
        >>> risk = [0.9, 0.5, 0.4, 0.6, 0.2, 0.1]
        >>> round(rw.time_brier(time, died, risk, horizon=6).brier.value, 3)
        0.134
    """
    options = checked_options(level, interval, INTERVALS, resamples, seed)
    sample = read_follow_up(
        time,
        event,
        score,
        data=data,
        positive=positive,
        negative=negative,
        cause=cause,
        counts=counts,
        weights=weights,
        cluster=cluster,
        missing=missing,
        name=name,
    )
    refuse_limits(sample.scale.limits, f"For {sample.name!r}, the Brier score")
    if sample.scale.is_labelled:
        raise InputError(f"{sample.name!r} holds categories. Give predicted risks from 0 to 1.")
    risks = sample.scale.scores(sample.key).astype(float)
    if risks.min() < 0 or risks.max() > 1:
        percents = risks.min() >= 0 and risks.max() <= 100
        raise InputError(
            f"{sample.name!r} runs from {risks.min():g} to {risks.max():g}, but the Brier score "
            f"needs risks from 0 to 1. {'Divide percentages by 100' if percents else 'Give those'}."
        )
    time = sample.checked_time("horizon", horizon, outlived=True)
    return TimeBrier(replace(sample, key=risks), options, time)
