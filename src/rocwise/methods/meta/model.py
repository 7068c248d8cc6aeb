"""The choice of a bivariate model, and of its intervals."""

import math
from dataclasses import dataclass

import numpy as np

from ...core.errors import InputError
from ...core.messages import Given, Message, Setting
from ...core.options import Options, choice
from ...kernels.arrays import Bools, Floats
from .intervals import SamplingDistribution
from .likelihoods import BinomialLikelihood, Likelihood, NormalLikelihood
from .maximum_likelihood import BivariateFit, fit
from .studies import RATES, Studies

_NORMAL = Message(Setting("method", "normal"), ", which adds 0.5 to empty cells.")


@dataclass(frozen=True)
class BivariateModel:
    """The options of `meta_analysis`, checked."""

    method: str
    estimator: str
    correction: str | None
    interval: str
    level: float
    conventional: bool = False

    def corrected(self, studies: Studies) -> Bools:
        """The studies that get 0.5 added to their cells."""
        if self.correction == "zero-studies":
            return studies.has_zero
        return np.full(len(studies), self.correction is not None and studies.has_zero.any())

    def likelihood(self, studies: Studies, design: Floats) -> Likelihood:
        """The likelihood to maximise, for a design of studies × terms."""
        if self.method == "binomial":
            return BinomialLikelihood(studies)
        restricted_to = design if self.estimator == "reml" else None
        return NormalLikelihood(*studies.logits(self.corrected(studies)), restricted_to)

    def fitted(self, studies: Studies, design: Floats) -> BivariateFit:
        """The fit, or an error where there is none."""
        found = fit(self.likelihood(studies, design), design)
        if found is None:
            raise InputError(
                "The likelihood has no maximum, even without a correlation, as happens when "
                "nearly every rate is 0 or 1. Try ",
                _NORMAL,
            )
        return found

    def sampling(self, design: Floats) -> SamplingDistribution:
        """The rule for intervals. The default is exact for large studies that differ."""
        count, terms = design.shape
        if self.interval == "wald":
            return SamplingDistribution(self.level, self.interval, count)
        # Maximum likelihood divides by the number of studies, not by the degrees of freedom.
        se_inflation = math.sqrt(count / (count - terms)) if self.estimator == "ml" else 1.0
        return SamplingDistribution(self.level, self.interval, count, count - terms, se_inflation)

    def require_finite_logits(self, studies: Studies, among: Bools, whose: str = "") -> None:
        """Raise where the binomial model would put a pooled rate of these studies at 0 or 1."""
        if self.method != "binomial":
            return
        cells = {1: (studies.wrong, ("fn", "fp")), 0: (studies.right, ("tp", "tn"))}
        for value, (counts, names) in cells.items():
            for each, cell, rate in zip(counts, names, RATES, strict=True):
                if not each[among].any():
                    raise InputError(
                        f"{cell} is 0 in every study{whose}, so the {rate} is {value} and has no "
                        "logit to model. Give the summed counts to a two-by-two table, or use ",
                        _NORMAL,
                    )


def checked_model(
    method: str, estimator: str | None, correction: str | None, options: Options
) -> BivariateModel:
    """Check the options, and fill in those that the method decides."""
    intervals = options.interval, options.level, options.conventional
    if choice("method", method, ("binomial", "normal")) == "normal":
        estimator = choice("estimator", estimator or "reml", ("reml", "ml"))
        correction = choice(
            "correction", correction or "zero-studies", ("zero-studies", "all-studies")
        )
        return BivariateModel(method, estimator, correction, *intervals)
    if correction is not None or estimator not in (None, "ml"):
        given = (
            Given("estimator", estimator) if correction is None else Given("correction", correction)
        )
        raise InputError(
            given,
            " cannot apply: the binomial model is fitted to the raw counts by maximum likelihood. "
            "Leave it out, or ask for ",
            Setting("method", "normal"),
            ".",
        )
    return BivariateModel(method, "ml", None, *intervals)
