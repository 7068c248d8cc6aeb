"""The check of an option that takes one or several numbers between 0 and 1."""

import numpy as np

from ..kernels.arrays import Floats
from .errors import InputError
from .numeric_checks import fractions

MOST_POINTS = 10_000


def checked_grid(name: str, given: object, *, from_zero: bool = False) -> Floats:
    """One number or a list of them, in the caller's order. With `from_zero`, 0 passes too."""
    values = np.atleast_1d(fractions(name, given))
    if values.ndim > 1 or not 0 < len(values) <= MOST_POINTS:
        raise InputError(
            f"{name} has the shape {values.shape}. Give a number between 0 and 1, or a list of 1 "
            f"to {MOST_POINTS:,} of them.",
            argument=name,
        )
    for end in (1,) if from_zero else (0, 1):
        if end in values:
            raise InputError(
                f"{name} holds {end}, where there is nothing to choose. Leave it out.",
                argument=name,
            )
    # np.arange gives 0.30000000000000004 for 0.3, which a risk of 0.3 would not reach.
    meant = np.array([float(f"{value:.10g}") for value in values])
    return np.where(np.abs(meant - values) <= 16 * np.spacing(values), meant, values)
