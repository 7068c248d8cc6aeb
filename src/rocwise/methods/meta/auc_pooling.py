"""The meta-analysis of published AUCs."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from ...core.caching import cached
from ...core.distributions import chi_square_p, critical_value
from ...core.errors import InputError, listing
from ...core.estimate import Estimate, percent
from ...core.messages import Message, Note, Setting, either
from ...core.options import Options, choice
from ...inference.auc_interval import newcombe_variance
from ...kernels.arrays import Floats
from ...view.bibliography import (
    DERSIMONIAN_1986,
    HARTUNG_2001,
    HIGGINS_2009,
    KNAPP_2003,
    NEWCOMBE_2006,
)
from ...view.charts import Chart
from ...view.content import Fact, Field, Method, P, Table, TidyRow, View
from ..result import Charts, Result
from . import plots, wording
from .intervals import PredictionInterval, SamplingDistribution, pooling_options
from .studies import StudyList, read_study_list, require_counts

_INTERVALS = {
    "t": "Hartung and Knapp's, with its factor kept at 1 or more",
    "hartung-knapp": "Hartung and Knapp's",
    "wald": "a Wald interval",
}
_PRECISIONS = {
    ("se",): "were the published ones, by the delta method",
    ("low", "high"): "came from the published 95% confidence limits",
    ("n_positive", "n_negative"): "came from the class sizes, by Newcombe's approximation",
}


@dataclass(frozen=True, eq=False, repr=False)
class PooledAuc(Result):
    """Pooled AUCs, as [`pooled_auc`][rocwise.pooled_auc] returns them.

    Its chart is `"forest"`, and its further table `"studies"`.

    Attributes:
        logits: The logit of each study's AUC.
        variances: Their variances.
        source: The arguments that those came from.
    """

    _studies: StudyList
    logits: Floats
    variances: Floats
    source: tuple[str, ...]
    estimator: str
    options: Options

    @property
    def interval(self) -> str:
        """The option that chose the intervals."""
        return self.options.interval

    @property
    def level(self) -> float:
        """Their level."""
        return self.options.level

    @cached
    def auc(self) -> Estimate:
        """The AUC of the median study."""
        return self._sampling.rate(self._mean, math.sqrt(self._variance))

    @cached
    def prediction(self) -> PredictionInterval:
        """The `low` and `high` of the true AUC in a new study."""
        return self._sampling.prediction(self._mean, self.tau2, self._variance)

    @cached
    def tau2(self) -> float:
        """The between-study variance of the logits."""
        if self.estimator == "reml":
            return _reml(self.logits, self.variances)
        return max(self.q / (self.n_studies - 1) - 1, 0.0) * self._typical_variance

    @cached
    def i2(self) -> float:
        """That variance's share of a typical study's total. Larger studies alone raise it."""
        return self.tau2 / (self.tau2 + self._typical_variance)

    @cached
    def q(self) -> float:
        """Cochran's statistic of heterogeneity."""
        return _weighted_squares(self.logits, 1 / self.variances)

    @cached
    def heterogeneity_p(self) -> float:
        """The test, by `q`, that all studies have the same true AUC."""
        return chi_square_p(self.q, self.n_studies - 1)

    @property
    def n_studies(self) -> int:
        """The number of studies pooled."""
        return len(self._studies)

    @property
    def n_dropped(self) -> int:
        """The number left out for a missing value."""
        return self._studies.rows.n_dropped

    def view(self) -> View:
        predicted = f"{percent(self.level)} prediction interval"
        fields = [
            Field("study", "Study", self._studies.names),
            Field("auc", "AUC", self._study_aucs),
            Field("weight", "Weight", self._weights * self._variance),
        ]
        settings = ("estimator", "interval", "n_studies", "n_dropped")
        return View(
            title=f"Pooled AUC of {self.n_studies:,} studies",
            lead=f"Random effects on the logit scale, by {wording.ESTIMATORS[self.estimator]}",
            facts=[
                Fact("auc", "AUC", self.auc, f"{self.auc.method} interval"),
                Fact("prediction", "A new study", str(self.prediction), predicted),
                Fact("tau2", "Between-study variance", self.tau2, "of logits"),
                Fact("i2", "I²", self.i2),
                Fact("q", "Cochran's Q", self.q),
                Fact("heterogeneity_p", "p that all are equal", P(self.heterogeneity_p)),
            ],
            tables=[Table("studies", "Studies", fields)],
            data={"prediction": self.prediction._asdict()}
            | {x: getattr(self, x) for x in settings},
            notes=self.notes,
            summary=f"Over {self.n_studies:,} studies, the pooled AUC was {self.auc}. The "
            f"{predicted} for a new study was {self.prediction}.",
            methods=list(self._methods()),
        )

    def charts(self) -> Charts:
        return {"forest": self._chart}

    @cached
    def _weights(self) -> Floats:
        return 1 / (self.variances + self.tau2)

    @cached
    def _mean(self) -> float:
        return float(np.average(self.logits, weights=self._weights))

    @cached
    def _variance(self) -> float:
        return float(1 / self._weights.sum())

    @cached
    def _typical_variance(self) -> float:
        weights = 1 / self.variances
        return float((len(weights) - 1) / (weights.sum() - weights @ weights / weights.sum()))

    @cached
    def _sampling(self) -> SamplingDistribution:
        count = self.n_studies
        if self.interval == "wald":
            return SamplingDistribution(self.level, self.interval, count)
        se_inflation = math.sqrt(_weighted_squares(self.logits, self._weights) / (count - 1))
        name = "hartung-knapp"
        if self.interval == "t":
            se_inflation, name = max(se_inflation, 1.0), "modified-hartung-knapp"
        return SamplingDistribution(self.level, self.interval, count, count - 1, se_inflation, name)

    @cached
    def _study_aucs(self) -> list[Estimate]:
        rate = SamplingDistribution(self.level, "wald", 1).rate
        return list(map(rate, self.logits, np.sqrt(self.variances)))

    def _main_estimates(self) -> Mapping[str, Estimate]:
        return {"pooled AUC": self.auc}

    def _notes(self) -> Iterator[Note]:
        yield from self._studies.notes()
        if self.tau2 == 0:
            yield Note(
                "no-heterogeneity",
                "The studies differ no more than by chance, so the between-study variance is 0: "
                "a fixed effect.",
            )
        if self.interval == "hartung-knapp" and self._sampling.se_inflation < 1:
            yield Note(
                "narrow-hartung-knapp",
                "The Hartung-Knapp factor is under 1, which narrows the interval.",
            )

    def _tidy_rows(self) -> Iterator[TidyRow]:
        row = partial(TidyRow.of, self.view().title)
        yield from (row(key, getattr(self, key)) for key in ("auc", "tau2", "i2"))
        yield row("prediction", Estimate(self.auc.value, *self.prediction))
        yield row("q", self.q, self.heterogeneity_p)
        for study, auc in zip(self._studies.distinct_names, self._study_aucs, strict=True):
            yield row("auc", auc)._replace(group=study)

    def _methods(self) -> Iterator[Method]:
        yield Method(
            "AUCs were pooled on the logit scale by a random-effects model, fitted by "
            f"{wording.ESTIMATORS[self.estimator]}. Standard errors {_PRECISIONS[self.source]}. "
            f"The confidence interval was {_INTERVALS[self.interval]}.",
            [DERSIMONIAN_1986] * (self.estimator == "dersimonian-laird")
            + [NEWCOMBE_2006] * ("n_positive" in self.source)
            + [HARTUNG_2001] * (self.interval != "wald")
            + [KNAPP_2003] * (self.interval == "t"),
        )
        if self.interval == "t":
            yield Method(
                "The prediction interval used Student's t and allowed for error in the "
                "between-study variance, as implemented in rocwise."
            )
        else:
            yield Method("The prediction interval followed Higgins et al.", [HIGGINS_2009])

    def _chart(self) -> Chart:
        names = self._studies.names
        return replace(
            plots.pooled_forest("AUC", names, self._study_aucs, self.auc, self.prediction),
            caption="Each study's AUC with its interval on the logit scale, the pooled AUC, and "
            "the prediction interval for a new study.",
        )


def pooled_auc(
    auc: Any,
    *,
    se: Any = None,
    low: Any = None,
    high: Any = None,
    n_positive: Any = None,
    n_negative: Any = None,
    data: Any = None,
    study: Any = None,
    estimator: str = "reml",
    missing: str = "raise",
    level: float = 0.95,
    interval: str | None = None,
    conventional: bool = False,
) -> PooledAuc:
    """Pool the AUCs or C statistics of three or more independent studies, on the logit scale.

    An AUC depends on the mix of patients as well as on the test, so studies often differ, and the
    prediction interval says more than the pooled estimate. Give the studies' precision in one way:
    `se`; `low` and `high`; or `n_positive` and `n_negative`. `data` and `level` are as in `roc`.

    Args:
        auc: Each study's AUC: a list, array or series, or a column's name in `data`.
        se: Its standard error.
        low: Its published lower 95% limit, whatever `level` is.
        high: Its published upper 95% limit.
        n_positive: Its subjects with the condition, for Newcombe's (2006) approximate variance.
        n_negative: Its subjects without it.
        study: Each study's name.
        estimator: Of the between-study variance: `"reml"` or `"dersimonian-laird"`.
        missing: `"raise"`, or `"drop"` to leave out and count studies with a missing value.
        interval: `"t"`, the default, is Hartung and Knapp's with its factor kept at 1 or more;
            `"hartung-knapp"`; or `"wald"`. The last two predict as Higgins et al. (2009) do.
        conventional: Whether the default is `"wald"`.

    Examples:
        >>> import rocwise as rw
        >>> simulated = [0.77, 0.80, 0.85, 0.71, 0.74]
        >>> rw.pooled_auc(simulated, se=[0.02, 0.04, 0.02, 0.03, 0.02]).auc
        0.775 (95% CI 0.697 to 0.838)
    """
    choice("estimator", estimator, ("reml", "dersimonian-laird"))
    options = pooling_options(level, interval, list(_INTERVALS), conventional)
    offered = {
        "se": se,
        "low": low,
        "high": high,
        "n_positive": n_positive,
        "n_negative": n_negative,
    }
    given = {role: values for role, values in offered.items() if values is not None}
    if tuple(given) not in _PRECISIONS:
        se, limits, sizes = (either(map(Setting, names), "and") for names in _PRECISIONS)
        raise InputError(
            f"The studies' precision is given by {listing(given) or 'nothing'}. Give one of: ",
            Message(se, "; ", limits, "; ", sizes, "."),
        )
    studies, numbers = read_study_list({"auc": auc, **given}, study, data, missing)
    areas = numbers["auc"]
    studies.refuse(
        (areas <= 0) | (areas >= 1),
        "auc is not strictly between 0 and 1",
        "Give 0.85 for 85%. An AUC of exactly 1 has no logit, and its study must be left out.",
    )
    logits, variances = np.log(areas / (1 - areas)), _logit_variances(studies, numbers)
    return PooledAuc(studies, logits, variances, tuple(given), estimator, options)


def _logit_variances(studies: StudyList, numbers: Mapping[str, Floats]) -> Floats:
    areas = numbers["auc"]
    gradient = 1 / (areas * (1 - areas))
    if "se" in numbers:
        se = numbers["se"]
        studies.refuse((se < 1e-9) | (se > 0.5), "se is not above 0 and at most 0.5", "Correct it.")
        return (gradient * se) ** 2
    if "n_positive" in numbers:
        for role in ("n_positive", "n_negative"):
            require_counts(studies, role, numbers[role], least=1)
        return gradient**2 * newcombe_variance(areas, numbers["n_positive"], numbers["n_negative"])
    low, high = numbers["low"], numbers["high"]
    studies.refuse(
        ~((low > 0) & (low <= areas) & (areas <= high) & (high <= 1) & (low < high)),
        "low and high are not distinct limits around the AUC, above 0 and at most 1,",
        "Correct them.",
    )
    # A limit of 1 was cut there, so the lower one alone tells the error.
    studies.refuse((high == 1) & (low == areas), "low equals the AUC", "Give more digits.")
    width = np.where(high < 1, high - low, 2 * (areas - low))
    return (gradient * width / (2 * critical_value(0.95))) ** 2


def _weighted_squares(logits: Floats, weights: Floats) -> float:
    return float(weights @ (logits - np.average(logits, weights=weights)) ** 2)


def _reml(logits: Floats, variances: Floats) -> float:
    """The restricted likelihood's highest peak, which a grid finds among possibly several."""
    from scipy.optimize import minimize_scalar

    def deviance(tau2: float) -> float:
        weights = 1 / (variances + tau2)
        return float(np.log(weights.sum()) - np.log(weights).sum()) + _weighted_squares(
            logits, weights
        )

    most = np.ptp(logits) ** 2 + variances.max()
    grid = np.concatenate([[0], np.geomspace(variances.min() / 1000, most, 30)])
    best = int(np.argmin([deviance(tau2) for tau2 in grid]))
    around = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(deviance, bounds=around, options={"xatol": 1e-8 * around[1]})
    return float(found.x) if found.fun < deviance(0) - 1e-10 else 0.0
