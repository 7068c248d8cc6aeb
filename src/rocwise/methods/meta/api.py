"""The function that pools two-by-two tables."""

from typing import Any

import numpy as np

from ...core.columns import Column, column
from ...core.errors import InputError, plural
from ...core.groups import groups
from .intervals import pooling_options
from .model import BivariateModel, checked_model
from .regression import MetaRegression, StudyCovariate
from .result import MetaAnalysis
from .studies import Studies, read_studies

_MOST_GROUPS = 20


def meta_analysis(
    *,
    tp: Any,
    fn: Any,
    fp: Any,
    tn: Any,
    data: Any = None,
    study: Any = None,
    covariate: Any = None,
    method: str = "binomial",
    estimator: str | None = None,
    correction: str | None = None,
    missing: str = "raise",
    level: float = 0.95,
    interval: str | None = None,
    conventional: bool = False,
) -> MetaAnalysis:
    """Pool the two-by-two tables of three or more independent studies of one test.

    The studies' logits of sensitivity and specificity are taken as bivariate normal. The pooled
    estimates describe the median study: for what to expect in a new setting, read the prediction
    intervals. Where studies used different thresholds, the summary point belongs to none of them,
    and the curve says more. With under five studies, or a fit on the boundary, the correlation is
    set to 0 and a note says so. `data` and `level` are as in [`roc`][rocwise.roc].

    Args:
        tp: Each study's true positives: a list, array or series, or a column's name in `data`.
        fn: Its false negatives.
        fp: Its false positives.
        tn: Its true negatives.
        study: Each study's name.
        covariate: A feature of each study, for `regression`. Numbers with three or more different
            values get a slope; anything else forms groups.
        method: `"binomial"` (Chu and Cole 2006, by the Laplace approximation), which takes empty
            cells as they are, or `"normal"` (Reitsma et al. 2005).
        estimator: For the normal model, `"reml"` (the default) or `"ml"`.
        correction: For the normal model, which studies get 0.5 added to their cells when some
            cell is empty: `"zero-studies"` (the default) or `"all-studies"`.
        missing: `"raise"`, or `"drop"` to leave out and count studies with a missing count. A
            study without the covariate is then left out of `regression` alone.
        interval: `"t"`, the default, or `"wald"` as lme4 and mada give, which is too narrow with
            few studies.
        conventional: Whether to take Wald's intervals, the delta method for the curve's area, and
            Deeks' own test of the funnel.

    Raises:
        InputError: If the input cannot be used, or the likelihood has no maximum.

    Examples:
        >>> import rocwise as rw
        >>> rw.meta_analysis(  # simulated studies
        ...     tp=[47, 26, 81, 19, 60, 33],
        ...     fn=[9, 11, 6, 0, 22, 8],
        ...     fp=[21, 5, 48, 17, 12, 30],
        ...     tn=[138, 92, 150, 41, 203, 110],
        ... ).sensitivity
        0.845 (95% CI 0.687 to 0.932)
    """
    options = pooling_options(level, interval, ("t", "wald"), conventional)
    model = checked_model(method, estimator, correction, options)
    also = [] if covariate is None else [column(covariate, "covariate", data)]
    studies = read_studies({"tp": tp, "fn": fn, "fp": fp, "tn": tn}, study, data, missing, also)
    model.require_finite_logits(studies, np.ones(len(studies), bool))
    fit = model.fitted(studies, np.ones((len(studies), 1)))
    return MetaAnalysis(studies, model, fit, _regression(studies, model, also[0]) if also else None)


def _regression(pooled: Studies, model: BivariateModel, given: Column) -> MetaRegression:
    """Check a covariate, and fit the model with it to the studies that have it."""
    studies = pooled
    if given.missing is not None:
        studies = pooled.where(~pooled.rows.take(given.missing), f"missing {given}")
    covariate = _read_covariate(studies, given)
    if len(studies) < (needed := covariate.design.shape[1] + 2):
        raise InputError(
            f"{given} needs at least {needed} studies, and {len(studies)} have it. "
            "Merge groups, or leave the covariate out.",
            argument="covariate",
        )
    model.require_finite_logits(studies, np.ones(len(studies), bool), f" that has {given}")
    for place, name in enumerate(covariate.groups):
        model.require_finite_logits(studies, covariate.values == place, f" of the group {name!r}")
    fit = model.fitted(studies, covariate.design)
    return MetaRegression(studies, model, covariate, fit, len(pooled) - len(studies))


def _read_covariate(studies: Studies, given: Column) -> StudyCovariate:
    name, kept = given.name or "the covariate", studies.rows.take(given.values)
    if given.categories is None and kept.dtype.kind in "iuf" and len(np.unique(kept)) > 2:
        studies.refuse(~np.isfinite(kept), f"{given} is infinite", "Give finite numbers.")
        return StudyCovariate(name, studies.rows.take(given.numbers()))
    members = {label: member for label, member in groups(given, studies.rows) if member.any()}
    if not 2 <= len(members) <= _MOST_GROUPS:
        raise InputError(
            f"{given} has {plural(len(members), 'different value')}. Give numbers that vary, or "
            f"labels of 2 to {_MOST_GROUPS} groups.",
            argument="covariate",
        )
    return StudyCovariate(
        name, np.argmax(list(members.values()), axis=0).astype(float), tuple(members)
    )
