"""The notes and Methods sentences of the bivariate model."""

from collections.abc import Iterator

import numpy as np

from ...core.errors import listing, plural
from ...core.messages import Note
from ...view.bibliography import CHU_2006, HARBORD_2007, HIGGINS_2009, REITSMA_2005, RUTTER_2001
from ...view.content import Method
from .maximum_likelihood import BivariateFit
from .model import BivariateModel
from .studies import RATES, Studies

ESTIMATORS = {
    "ml": "maximum likelihood",
    "reml": "restricted maximum likelihood",
    "dersimonian-laird": "DerSimonian and Laird's method",
}
_WHY_SIMPLIFIED = {
    "few studies": "there are too few studies to estimate it",
    "boundary": "the full model's maximum is on the boundary (a variance of 0 or a correlation of "
    "±1)",
    "no maximum": "the full model's likelihood has no clear maximum",
}
# At this SD of logits, the middle 95% of studies span odds that differ 100,000-fold.
_WILD_SD = 3.0


def fit_notes(fit: BivariateFit) -> Iterator[Note]:
    """Notes on a correlation set to 0, and on between-study variances of 0 or of great size."""
    if fit.simplified:
        why = _WHY_SIMPLIFIED[fit.simplified]
        yield Note("no-correlation", f"The between-study correlation was set to 0, since {why}.")
    sds = np.sqrt(fit.between.diagonal())
    if flat := [rate for rate, sd in zip(RATES, sds, strict=True) if sd == 0]:
        yield Note(
            "no-heterogeneity",
            f"The studies differ in {listing(flat)} no more than by chance, so the between-study "
            "variance is 0 there: a fixed effect.",
        )
    if wild := [rate for rate, sd in zip(RATES, sds, strict=True) if sd > _WILD_SD]:
        yield Note(
            "extreme-heterogeneity",
            f"The studies differ so widely in {listing(wild)} that the pooled estimate describes "
            "few of them, and its interval is unreliable. Read the forest plot instead.",
        )


def correction_notes(model: BivariateModel, studies: Studies) -> Iterator[Note]:
    """The note on a continuity correction."""
    if count := int(model.corrected(studies).sum()):
        yield Note(
            "continuity-correction",
            f"Because of empty cells, 0.5 was added to every cell of "
            f"{plural(count, 'study', 'studies')}. That pulls high rates down; the binomial model "
            "needs no correction.",
        )


def methods(model: BivariateModel, studies: Studies, fit: BivariateFit) -> Iterator[Method]:
    """The model as it was fitted, its intervals and its curve."""
    start = "Sensitivity and specificity were pooled by the bivariate random-effects model"
    if model.method == "binomial":
        how = "with binomial likelihoods, by the Laplace approximation"
        yield Method(f"{start} {how}.", [CHU_2006])
    else:
        yield Method(f"{start} of their logits, by {ESTIMATORS[model.estimator]}.", [REITSMA_2005])
    if model.corrected(studies).any():
        which = "all studies" if model.correction == "all-studies" else "studies with an empty cell"
        yield Method(f"A continuity correction of 0.5 was added to {which}.")
    if fit.simplified:
        yield Method(next(fit_notes(fit)))
    if model.interval == "wald":
        text = "Confidence intervals were Wald intervals on the logit or log scale"
        yield Method(f"{text}, and prediction intervals followed Higgins et al.", [HIGGINS_2009])
    else:
        inflated = ", with variances multiplied by k/(k − 1)" if model.estimator == "ml" else ""
        yield Method(
            "Confidence intervals used Student's t on k − 1 degrees of freedom for k studies, on "
            f"the logit or log scale{inflated}, and prediction intervals also allowed for error in "
            "the between-study variance, as implemented in rocwise."
        )
    shape = "" if fit.between.diagonal().all() else ", taken as symmetric"
    yield Method(
        f"The summary ROC curve was Rutter and Gatsonis'{shape}.", [RUTTER_2001, HARBORD_2007]
    )
    yield Method(
        "Its area's interval came from the delta method, on the logit scale."
        if model.conventional
        else "Its area's limits were the extremes over the confidence ellipsoid of the two logits "
        "and the shape, as implemented in rocwise."
    )
