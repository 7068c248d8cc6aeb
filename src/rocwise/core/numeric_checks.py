"""Checks of arguments and scores that must be true quantities, and not just an order."""

import math
from numbers import Real

import numpy as np

from ..kernels.arrays import Floats
from .column_metadata import refuse_limits
from .errors import InputError, bad_value
from .messages import Message, Part
from .options import fraction
from .sample import Sample

# Squares of larger scores, or of the gaps between smaller ones, leave the range of doubles.
_LARGEST = 1e100


def positive_number(name: str, value: object) -> float:
    """`value`, if it is a finite number above 0."""
    if not isinstance(value, Real) or isinstance(value, bool) or not 0 < float(value) < math.inf:
        raise bad_value(name, value, "Give a number above 0.")
    return float(value)


def fractions(name: str, values: object) -> Floats:
    """One rate or several, each from 0 to 1, as an array of the same shape."""
    given = np.asarray(values, object)
    checked = [fraction(name, value, closed=True) for value in given.ravel()]
    return np.array(checked, float).reshape(given.shape)


def require_measured(sample: Sample, method: Part, remedy: Part) -> None:
    """Raise unless the scores have means and spreads. `remedy` names a method of ranks."""
    refuse_limits(sample.scale.limits, Message(f"For {sample.name!r}, ", method), ", or ", remedy)
    if sample.scale.is_labelled:
        found = "ordered categories"
    elif not 1 / _LARGEST < (size := np.abs(sample.score.astype(float)).max() or 1) < _LARGEST:
        found = "infinite values" if size == math.inf else f"values of the size {size:g}"
    else:
        return
    raise InputError(
        method,
        f" needs the scores' means and spreads, but {sample.name!r} holds {found}. "
        "Give ordinary numbers, or ",
        remedy,
        ", which needs only their order.",
    )
