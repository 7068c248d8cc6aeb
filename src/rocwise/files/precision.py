"""Stored numbers as the decimals that were typed, where a format holds fewer digits than a double.

A score of 0.7 that was stored as 0.699999988 would not reach a threshold of 0.7.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..core.columns import as_printed

_DIGITS_SHOWN = 15  # by a spreadsheet, which also compares numbers to that many
_DIGITS_TYPED = 10


def widened(numbers: NDArray[Any], kind: DTypeLike = float) -> NDArray[Any]:
    """A copy in a type that holds the numbers. A float32 becomes the decimal that it prints as."""
    if numbers.dtype != np.float32 or np.dtype(kind) != np.float64:
        return numbers.astype(kind)
    return as_printed(numbers)


def widened_sql(single: str) -> str:
    """The same for a FLOAT in DuckDB, whose own text of one is not always the shortest."""
    *fewer, exact = (f"printf('%.{digits}g', {single})" for digits in (6, 7, 8, 9))
    cases = " ".join(f"WHEN try_cast({text} AS FLOAT) = {single} THEN {text}" for text in fewer)
    return f"(CASE {cases} ELSE {exact} END)::DOUBLE"


def from_truncated(n_bytes: int, *, hexadecimal: bool) -> Callable[[float], float]:
    """Restores the shortest decimal where SAS kept the first bytes of a (hexadecimal) double."""

    def typed(value: float) -> float:
        exponent = math.frexp(value)[1]
        if hexadecimal:
            last_bit = 4 * math.ceil(exponent / 4) - 8 * (n_bytes - 1)
        else:
            last_bit = exponent - 1 - (8 * n_bytes - 12)
        decimals = (float(f"{value:.{digits}g}") for digits in range(1, 18))
        return next((x for x in decimals if 0 <= abs(x) - abs(value) < 2.0**last_bit), value)

    return typed


def as_shown(numbers: Any) -> Any:
    """A sheet's numbers without the error that a formula leaves: 1 − 0.9 is 0.1."""
    with np.errstate(all="ignore"):
        scale = 10.0 ** (_DIGITS_TYPED - 1 - np.floor(np.log10(np.abs(numbers))))
        short = np.round(numbers * scale) / scale
        near = np.abs(short - numbers) < np.abs(numbers) * 5 * 10.0**-_DIGITS_SHOWN
    shown = numbers.copy()
    for row in np.flatnonzero(near & (short != numbers) & (numbers % 1 != 0)):
        shown[row] = float(f"{numbers[row]:.{_DIGITS_TYPED}g}")
    return shown
