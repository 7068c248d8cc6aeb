"""The optimism of a combined model at a cut-off, from both its fit and the cut-off's choice."""

import math

import numpy as np

from ...core.resampling import Resampler
from ...kernels.arrays import Floats
from ..cutoffs.criteria import RATES
from ..cutoffs.result import CorrectedRates, corrected_rate
from ..models.result import Combination
from ..tables.result import TwoByTwo


def corrected_rates(combination: Combination, table: TwoByTwo) -> CorrectedRates:
    """The table's rates less their mean fall from a resample to the sample (Efron 1983).

    In each resample the model is fitted again, and Youden's cut-off is chosen again. The
    intervals are made as those of a marker's corrected rates are.
    """
    model = combination._model
    size = len(model.logits)
    bins = model.pattern + size * ~model.positive
    original = np.bincount(bins, model.rows.masses, 2 * size).reshape(2, 1, size)

    def falls(masses: Floats) -> Floats:
        drawn = masses.reshape(-1, 2, size).swapaxes(0, 1)
        logits = model.refit(*drawn)
        with np.errstate(invalid="ignore"):  # a resample may lack a class
            own, tested = (x / x.sum(axis=2, keepdims=True) for x in (drawn, original))
        called = logits >= _youden_cutoffs(logits, own[0] - own[1])
        sensitivity, false_alarms = np.sum((own - tested) * called, axis=2)
        return np.where(np.isnan(logits[:, :1]), np.nan, np.c_[sensitivity, -false_alarms])

    resampler = Resampler(model.rows, combination.options, order=(model.pattern, model.positive))
    found = resampler.run(falls, bins, 2 * size)
    usable = found[~np.isnan(found).any(axis=1)]
    optimism = usable.mean(axis=0) if 2 * len(usable) >= len(found) else np.full(2, math.nan)
    pairs = zip(RATES, optimism.tolist(), strict=True)
    return CorrectedRates(*(corrected_rate(table, *pair) for pair in pairs))


def _youden_cutoffs(logits: Floats, gains: Floats) -> Floats:
    """Each model's best logit (models × 1), from what calling each pattern adds to the index."""
    order = np.argsort(-logits, axis=1)
    ranked = np.take_along_axis(logits, order, axis=1)
    index = np.cumsum(np.take_along_axis(gains, order, axis=1), axis=1)
    index[:, :-1][ranked[:, :-1] == ranked[:, 1:]] = -np.inf  # no cut-off parts equal logits
    return np.take_along_axis(ranked, index.argmax(axis=1, keepdims=True), axis=1)
