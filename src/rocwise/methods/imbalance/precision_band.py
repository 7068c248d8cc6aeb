"""Pointwise limits of precision at each recall."""

import math

import numpy as np

from ...core.distributions import critical_value
from ...core.influence import Influence
from ...core.options import Options
from ...core.resampling import Resampler
from ...core.sample import Sample
from ...inference.mover import mover_distance
from ...kernels.arrays import Floats
from ..curves.geometry import height, heights
from ..curves.score_limits import OrientedCurve


def precision_limits(
    sample: Sample, recall: Floats, prevalence: float, options: Options, *, stated: bool
) -> Floats:
    """The precision at each recall, and its lower and upper limit (3 × recalls).

    The odds of precision are those of the prevalence, times recall over the false-positive rate.
    MOVER combines the errors of the two factors on the log scale. Under `conventional` the limits
    are the percentile bootstrap's.
    """
    limits = np.full((3, len(recall)), np.nan)
    if not sample.has_both_classes:
        return limits
    oriented, missed = OrientedCurve(sample, "sensitivity"), 1 - recall

    def precision(specificity: Floats, share: Floats | float = prevalence) -> Floats:
        return share * recall / (share * recall + (1 - share) * (1 - specificity))

    def resampled(positives: Floats, negatives: Floats) -> Floats:
        m, n = (masses.sum(axis=1, keepdims=True) for masses in (positives, negatives))
        specificities = heights(*oriented.of_masses(positives, negatives), missed)
        return precision(specificities, prevalence if stated else m / (m + n))

    limits[0] = precision(height(*oriented.xy, missed))
    if not sample.has_spread:
        return limits
    if options.conventional:
        classes, tail = sample.positive if stated else None, (1 - options.level) / 2
        drawn = sample.resampled(
            Resampler(sample.rows, options, classes, sample.order()), resampled
        )
        low, high = np.nanquantile(drawn, [tail, 1 - tail], axis=0)
    else:
        z, errors = critical_value(options.level, oriented.df), oriented.errors_at(missed)
        extra = 0.0 if stated else z * _log_odds_se(sample, prevalence)
        low, high = (
            _widened(limits[0], precision(oriented.limits(missed, side * z, errors)), side * extra)
            for side in (-1, 1)
        )
    limits[1:] = np.minimum(low, limits[0]), np.maximum(high, limits[0])
    return limits


def _widened(value: Floats, limit: Floats, extra: float) -> Floats:
    """A limit with a further, independent error of the log odds. Its sign gives the side."""
    from scipy.special import expit, logit

    finite = (value < 1) & (limit > 0) & (limit < 1)
    own = np.abs(logit(np.where(finite, value, 0.5)) - logit(np.where(finite, limit, 0.5)))
    both = mover_distance(np.c_[own, np.full_like(own, extra)])
    moved: Floats = expit(logit(limit) + np.sign(extra) * (both - own) * finite)
    return moved


def _log_odds_se(sample: Sample, prevalence: float) -> float:
    rows = sample.rows
    slopes = np.where(sample.positive, 1 / prevalence, -1 / (1 - prevalence)) / rows.masses.sum()
    return math.sqrt(Influence(rows, slopes).variance())
