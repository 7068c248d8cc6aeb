"""Checks that the strata have both classes, or that the regression can be fitted."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ...core.errors import InputError, listing, plural
from ...core.groups import check_group_count
from ...core.messages import Message, Setting
from ...core.numeric_checks import require_measured
from ...core.row_matching import UNPAIRED
from .estimators import CovariateSample, NormalResiduals

_MOST_COEFFICIENTS = 500


def checked_study(
    study: CovariateSample, method: str, at: Sequence[Mapping[str, Any]]
) -> CovariateSample:
    """The study, less any positives that have no negative in their stratum."""
    if not study.sample.has_both_classes:
        raise InputError("The rows that every result kept lack a class. Say ", UNPAIRED, ".")
    if method == "stratified":
        return _in_strata_with_negatives(study)
    require_measured(study.sample, "Regression", Message("use ", Setting("method", "stratified")))
    for name, covariate in study.terms.covariates.items():
        check_group_count(f"covariate {name!r}", covariate.width + 1)
    for point in at:
        study.terms.row(point)
    for kind in ("negatives", "positives")[: 1 + bool(at)]:
        _check_regression(study, kind)
    return study


def _in_strata_with_negatives(study: CovariateSample) -> CovariateSample:
    pattern = study.terms.pattern
    placed = np.isin(pattern, pattern[~study.sample.positive])
    if not placed[study.sample.positive].any():
        raise InputError(
            f"No stratum of {study.terms} has both classes, so no positive has a negative to be "
            "compared with. Give fewer or coarser categories, or numbers for a regression."
        )
    return study if placed.all() else study.where(placed, "no negative in their stratum")


def _check_regression(study: CovariateSample, kind: str) -> None:
    sample, terms = study.sample, study.terms
    member = sample.positive == (kind == "positives")
    size = sample.rows.count(member)
    if terms.width >= min(size, _MOST_COEFFICIENTS):
        raise InputError(
            f"The regression on {terms} has {plural(terms.width, 'coefficient')}, too many for "
            f"{size:,} {kind} (the limit is {_MOST_COEFFICIENTS}). Give fewer covariates."
        )
    for name, covariate in terms.covariates.items():
        held = covariate.where(member).labels or ()
        if absent := [label for label in covariate.labels or () if label not in held]:
            raise InputError(
                f"There are no {kind} where {name!r} is {listing(map(repr, absent), 'or')}, so the "
                "regression cannot reach there. Join categories, or leave those rows out."
            )
    fit = getattr(NormalResiduals(study, sample.rows.masses), kind)
    if np.isnan(fit.inverse).any():
        raise InputError(
            f"Among the {kind}, {terms} are collinear: one is constant, or follows from the "
            "others. Leave that one out."
        )
    if math.isnan(fit.sigma):
        raise InputError(
            f"Among the {kind}, {sample.name!r} is constant or follows exactly from {terms}, so "
            "nothing is left to rank. Leave out any covariate that the score was made from."
        )
