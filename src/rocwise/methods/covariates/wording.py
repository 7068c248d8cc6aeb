"""The notes and Methods sentences of curves that allow for covariates."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from ...core.errors import listing
from ...core.messages import Note, Setting
from ...core.sample import Sample
from ...view.bibliography import JANES_2009, KORN_1998, NEWCOMBE_2006, WILSON_1927
from ...view.content import Method
from .design_matrix import ModelTerms
from .estimators import CovariateSample
from .regression import LeastSquaresFit

INTERVALS = {
    "score": Method(
        "Confidence intervals for AUCs that allow for covariates were Newcombe's score intervals, "
        "with the variance scaled to an influence-function estimate that included the "
        "adjustment's own uncertainty, as implemented in rocwise.",
        [NEWCOMBE_2006],
    )
}
PARTIAL_INTERVAL = Method(
    "Those for partial areas were Wilson's intervals for the mean sensitivity at an effective "
    "sample size, allowing for the estimate's upward bias, as implemented in rocwise.",
    [WILSON_1927, KORN_1998],
)
_FEW_CODES = 12
_ROWS_PER_COEFFICIENT = 10


def adjusted(terms: ModelTerms, residuals: str | None) -> Method:
    """The Methods sentence on the adjusted curve."""
    among = (
        f"those without it in the same stratum of {terms}"
        if residuals is None
        else f"the {residuals} residuals of a linear regression on {terms} in those without it"
    )
    text = "The covariate-adjusted ROC curve placed each observation with the condition among"
    return Method(f"{text} {among}.", [JANES_2009])


def specific(terms: ModelTerms, residuals: str | None) -> Method:
    """The Methods sentence on a curve at stated covariates."""
    return Method(
        f"Covariate-specific ROC curves came from a linear regression on {terms} in each class, "
        f"with {residuals} residuals."
    )


def strata_notes(strata: Mapping[str, Sample]) -> Iterator[Note]:
    """Notes on strata without an AUC or an interval. The names of matched sets may be ids."""
    if empty := [name for name, sample in strata.items() if not sample.n_positive]:
        said = "Strata without positives add nothing, and have no AUC"
        yield Note("empty-strata", f"{said}: {listing(empty)}.", shared=f"{said}.")
    if thin := [name for name, x in strata.items() if x.n_positive and not x.has_spread]:
        said = "Strata with a single unit in a class have no interval"
        yield Note("single-unit", f"{said}: {listing(thin)}.", shared=f"{said}.")


def regression_notes(study: CovariateSample, negatives: LeastSquaresFit) -> Iterator[Note]:
    """Notes on numbers that may be codes, and on too few negatives per coefficient."""
    for name, covariate in study.terms.covariates.items():
        whole = covariate.labels is None and not np.any(covariate.values % 1)
        if whole and (count := len(np.unique(covariate.values))) <= _FEW_CODES:
            yield Note(
                "numeric-codes",
                f"{name!r} has only {count} values, and was taken as a number. If they are codes "
                "of categories, say ",
                Setting("categorical", name),
                ".",
            )
    if negatives.size < _ROWS_PER_COEFFICIENT * study.terms.width:
        yield Note(
            "few-rows",
            f"The regression has {study.terms.width} coefficients for {negatives.size:,} "
            "negatives, so its intervals are rough.",
        )


def extrapolation_notes(study: CovariateSample, at: Mapping[str, Any]) -> Iterator[Note]:
    """A warning for each value beyond the rows of a class."""
    for name, covariate in study.terms.covariates.items():
        classes = study.split(covariate.values)
        low, high = max(x.min() for x in classes), min(x.max() for x in classes)
        if covariate.labels is None and not low <= at[name] <= high:
            yield Note(
                "extrapolation",
                f"The curve at {name} {at[name]:g} is an extrapolation: not both classes have "
                f"rows {f'below {low:g}' if at[name] < low else f'above {high:g}'}.",
            )
