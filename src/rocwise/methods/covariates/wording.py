"""The notes and Methods sentences of curves that allow for covariates."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...core.errors import listing
from ...view.bibliography import JANES_2009, NEWCOMBE_2006
from ...view.content import Method
from ...view.wording import coarse_notes, reversed_notes
from ..curves.result import Curve
from .design_matrix import ModelTerms
from .estimators import CovariateSample
from .regression import LeastSquaresFit

INTERVALS = {
    "score": Method(
        "Confidence intervals were Newcombe's score intervals, with the variance scaled to an "
        "influence-function estimate that allowed for the adjustment's own uncertainty.",
        [NEWCOMBE_2006],
    )
}
_FEW_CODES = 12
_ROWS_PER_COEFFICIENT = 10


def adjusted(terms: ModelTerms, residuals: str | None) -> Method:
    """How the adjusted curve was made."""
    among = (
        f"those without it in the same stratum of {terms}"
        if residuals is None
        else f"the {residuals} residuals of a linear regression on {terms} in those without it"
    )
    text = "The covariate-adjusted ROC curve placed each observation with the condition among"
    return Method(f"{text} {among}.", [JANES_2009])


def specific(terms: ModelTerms, residuals: str | None) -> Method:
    """How a curve at stated covariates was made."""
    return Method(
        f"Covariate-specific ROC curves came from a linear regression on {terms} in each class, "
        f"with {residuals} residuals."
    )


def adjusted_notes(
    study: CovariateSample, auc: float, strata: Mapping[str, Curve]
) -> Iterator[str]:
    """What could mislead a reader of the adjusted curve."""
    yield from reversed_notes(auc, study.sample.scale.direction, "The adjusted AUC")
    yield from coarse_notes(study.sample.key)
    if empty := [name for name, curve in strata.items() if not curve.n_positive]:
        yield f"Strata without positives add nothing, and have no AUC: {listing(empty)}."
    if thin := [x for x, c in strata.items() if c.n_positive and not c.sample.has_spread]:
        yield f"Strata with a single unit in a class have no interval: {listing(thin)}."


def regression_notes(study: CovariateSample, negatives: LeastSquaresFit) -> Iterator[str]:
    """Doubts about the regression."""
    for name, covariate in study.terms.covariates.items():
        whole = covariate.labels is None and not np.any(covariate.values % 1)
        if whole and (count := len(np.unique(covariate.values))) <= _FEW_CODES:
            yield (
                f"{name!r} has only {count} values, and was taken as a number. If they are codes "
                f"of categories, say categorical={name!r}."
            )
    if negatives.size < _ROWS_PER_COEFFICIENT * study.terms.width:
        yield (
            f"The regression has {study.terms.width} coefficients for {negatives.size:,} "
            "negatives, so its intervals are rough."
        )


def extrapolation_notes(study: CovariateSample, at: Mapping[str, Any]) -> Iterator[str]:
    """A warning for each value beyond the rows of a class."""
    for name, covariate in study.terms.covariates.items():
        classes = study.split(covariate.values)
        low, high = max(x.min() for x in classes), min(x.max() for x in classes)
        if covariate.labels is None and not low <= at[name] <= high:
            yield (
                f"The curve at {name} {at[name]:g} is an extrapolation: not both classes have "
                f"rows {f'below {low:g}' if at[name] < low else f'above {high:g}'}."
            )
