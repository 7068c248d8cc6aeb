"""Pointwise limits of precision, from the ROC curve's own limits and those of the prevalence."""

import math

import numpy as np

from ...core.distributions import critical_value
from ...core.influence import Influence
from ...core.sample import Sample
from ...kernels.arrays import Floats
from ..curves.geometry import height
from ..curves.score_limits import OrientedCurve


def precision_limits(
    sample: Sample, recall: Floats, prevalence: float, level: float, *, stated: bool
) -> Floats:
    """The precision at each recall, and its lower and upper limit (3 × recalls).

    The odds of precision are those of the prevalence, times recall over the false-positive rate.
    The errors of the two factors are combined on the log scale, as in MOVER.
    """
    if not sample.has_both_classes:
        return np.full((3, len(recall)), np.nan)
    oriented, missed, z = OrientedCurve(sample, "sensitivity"), 1 - recall, critical_value(level)
    sizes = oriented.sizes_at(missed)
    specificity = [
        height(*oriented.xy, missed),
        *(oriented.limits(missed, d, sizes) for d in (-z, z)),
    ]
    extra = 0.0 if stated else z * _log_odds_se(sample, prevalence)
    with np.errstate(divide="ignore", invalid="ignore"):
        centre, low, high = np.log(recall * prevalence / (1 - prevalence)) - np.log1p(
            -np.array(specificity)
        )
        low, high = (
            limit + side * np.nan_to_num(np.hypot(centre - limit, extra) - abs(centre - limit))
            for side, limit in ((-1, low), (1, high))
        )
    limits: Floats = 1 / (1 + np.exp(-np.array([centre, low, high])))
    return limits


def _log_odds_se(sample: Sample, prevalence: float) -> float:
    rows = sample.rows
    slopes = np.where(sample.positive, 1 / prevalence, -1 / (1 - prevalence)) / rows.masses.sum()
    return math.sqrt(Influence(rows, slopes).variance())
