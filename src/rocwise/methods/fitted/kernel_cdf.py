"""Sums of normal distribution functions over many centres, in linear time.

Centres and targets are put in boxes one standard deviation wide. Between two boxes, Φ is a Taylor
series in both offsets from the boxes' middles, so no pair of rows is ever formed.
"""

from functools import cache

import numpy as np

from ...core.binormal import normal_density
from ...kernels.arrays import Floats
from ...kernels.ordering import cumulative_totals

# With these, the error is under 1e-13 of the total mass.
_TERMS = 16
REACH = 9


def kernel_cdf(targets: Floats, centres: Floats, masses: Floats) -> Floats:
    """Σ mass·Φ(target − centre), for each target."""
    boxes, box = np.unique(np.rint(centres), return_inverse=True)
    offsets, term, moments = boxes[box] - centres, masses, []
    for power in range(1, _TERMS + 1):
        moments.append(np.bincount(box, term, len(boxes)))
        term = term * offsets / power
    by_box = np.array(moments, float).T
    homes, home = np.unique(np.rint(targets), return_inverse=True)
    series = np.zeros((len(homes), _TERMS))
    series[:, 0] = cumulative_totals(by_box[:, 0])[boxes.searchsorted(homes - REACH)]
    for gap, derivatives in enumerate(_derivatives(), -REACH):
        place = np.minimum(boxes.searchsorted(homes - gap), len(boxes) - 1)
        near = boxes[place] == homes - gap
        series[near] += by_box[place[near]] @ derivatives
    offsets, total = targets - homes[home], np.zeros(len(targets))
    for power in reversed(range(_TERMS)):
        total = series[home, power] + total * offsets / (power + 1)
    return total


@cache
def _derivatives() -> Floats:
    """The (p + q)th derivative of Φ at each whole gap between boxes (gaps × p × q)."""
    from scipy.special import ndtr

    gaps = np.arange(-REACH, REACH + 1.0)
    hermite = np.polynomial.hermite_e.hermevander(-gaps, 2 * _TERMS - 3)
    orders = np.column_stack([ndtr(gaps), hermite * normal_density(gaps)[:, None]])
    found: Floats = orders[:, np.add.outer(np.arange(_TERMS), np.arange(_TERMS))]
    return found
