"""The two areas under a precision-recall curve, and their derivatives by each level's masses."""

import numpy as np

from ...kernels.arrays import Floats
from ...kernels.ordering import cumulative_totals


def average_precision_gradient(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """The derivatives of average precision by the positives and the negatives at each level."""
    tp, called = np.cumsum(positives), np.cumsum(positives + negatives)
    precision = tp / called
    by_tp = _from_here_on(positives / called)
    by_called = -_from_here_on(positives / called * precision)
    mean = positives @ precision / tp[-1]
    return (precision - mean + by_tp + by_called) / tp[-1], by_called / tp[-1]


def interpolated_areas(positives: Floats, negatives: Floats) -> Floats:
    """The exact area, along the last axis, where false positives grow in step with true ones."""
    share, excess, reciprocal = _segments(positives, negatives)
    with np.errstate(invalid="ignore"):
        area: Floats = np.sum(positives * (share + excess * reciprocal), -1) / positives.sum(-1)
    return area


def interpolated_area_gradient(positives: Floats, negatives: Floats) -> tuple[Floats, Floats]:
    """The derivatives of that area by the positives and the negatives at each level."""
    share, excess, reciprocal = _segments(positives, negatives)
    called = cumulative_totals(positives + negatives)
    before, after = called[:-1], called[1:]
    precision, fresh = share + excess * reciprocal, share * (1 - before * reciprocal)
    pull = np.divide(excess / after, before, out=np.zeros_like(excess), where=before > 0)
    # A row counts in its own level's segment, and in the totals that all later ones start from.
    by_tp = precision + fresh + _from_next_on(positives * reciprocal)
    by_called = share * (excess * (1 / after - reciprocal) - fresh)
    by_called -= _from_next_on(positives * (share * reciprocal + pull))
    total = positives.sum()
    return (by_tp + by_called - positives @ precision / total) / total, by_called / total


def _segments(positives: Floats, negatives: Floats) -> tuple[Floats, Floats, Floats]:
    """Across a level, precision is share + excess/called. Gives both, and the mean of 1/called."""
    added = positives + negatives
    before = cumulative_totals(added)[..., :-1]
    with np.errstate(divide="ignore", invalid="ignore"):
        share = np.where(added > 0, positives / added, 0)
        reciprocal = np.where((added > 0) & (before > 0), np.log1p(added / before) / added, 0)
    return share, cumulative_totals(positives)[..., :-1] - share * before, reciprocal


def _from_here_on(values: Floats) -> Floats:
    return np.cumsum(values[::-1])[::-1]


def _from_next_on(values: Floats) -> Floats:
    return cumulative_totals(values[::-1])[-2::-1]
