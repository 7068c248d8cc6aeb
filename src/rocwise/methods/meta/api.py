"""The function that pools two-by-two tables."""

from typing import Any

import numpy as np

from ...core.columns import column
from .model import checked_model
from .regression import regress
from .result import MetaAnalysis
from .studies import read_studies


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
    interval: str = "t",
) -> MetaAnalysis:
    """Pool the two-by-two tables of three or more independent studies of one test.

    The studies' logits of sensitivity and specificity are taken as bivariate normal. The pooled
    figures describe the median study: for what to expect in a new setting, read the prediction
    intervals. Where studies used different thresholds, the summary point belongs to none of them,
    and the curve says more. With under five studies, or a fit on the boundary, the correlation is
    set to 0 and a note says so.

    Args:
        tp: Each study's true positives: a list, array or series, or a column's name in `data`.
        fn: Its false negatives.
        fp: Its false positives.
        tn: Its true negatives.
        data: A pandas, Polars or Arrow frame, or a dict of columns.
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
        level: The confidence level.
        interval: `"t"`, or `"wald"` as lme4 and mada give, which is too narrow with few studies.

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
    model = checked_model(method, estimator, correction, interval, level)
    also = [] if covariate is None else [column(covariate, "covariate", data)]
    studies = read_studies({"tp": tp, "fn": fn, "fp": fp, "tn": tn}, study, data, missing, also)
    model.require_finite_logits(studies, np.ones(len(studies), bool))
    fit = model.fitted(studies, np.ones((len(studies), 1)))
    return MetaAnalysis(studies, model, fit, regress(studies, model, also[0]) if also else None)
