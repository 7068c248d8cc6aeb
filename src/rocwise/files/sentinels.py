"""Codes for a missing value, such as 999 and -99, among a column's numbers."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rocwise.core.errors import InputError, plural
from rocwise.core.messages import Setting

from . import numerals
from .parsed_column import ParsedColumn
from .raw_table import as_text
from .request import Request

_NINES = [10**digits - 1 for digits in range(1, 10)]
_POSITIVE = [
    *(nines - less for nines in _NINES[1:] for less in (0, 1, 2)),
    *(nines // 9 * digit for nines in _NINES[1:6] for digit in (7, 8)),
    *(float(f"{nines}.{end}") for nines in _NINES[1:5] for end in ("9", "99")),
]
CODES = (-1, 9, -7, -8, -9, -999.25, *_POSITIVE, *(-code for code in _POSITIVE))
# Among thousands of features some hold a lone 99 by chance, so a wide table is judged as a whole.
_WIDE = 100
_FEWEST_OTHERS = 5


@dataclass(frozen=True)
class ValueRange:
    """A column's values in brief.

    Attributes:
        codes: How many rows hold each of `CODES`.
        n_others: The number of other finite values, which run from `low` to `high`.
    """

    codes: Mapping[float, int]
    n_others: int
    low: float
    high: float

    @classmethod
    def of(cls, column: ParsedColumn) -> "ValueRange":
        """That of a column of numbers."""
        values: Any = np.ma.getdata(column.values)[~column.absent]
        values = values[np.isfinite(values)]
        listed = np.array(CODES, np.float32 if values.dtype == np.float32 else float)
        if len(values) and not np.isin(ends := (values.min(), values.max()), listed).any():
            return cls({}, len(values), *map(float, ends))  # a code among the values is none
        coded = np.isin(values, listed)
        found, counts = np.unique(values[coded], return_counts=True)
        others = values[~coded].astype(float, copy=False)
        codes = {float(str(code)): int(n) for code, n in zip(found, counts, strict=True)}
        return cls(codes, len(others), others.min(initial=np.inf), others.max(initial=-np.inf))


def refuse_in_memory(columns: Mapping[str, ParsedColumn], request: Request) -> None:
    """Raise at the first suspect among columns of numbers."""
    extents = {name: ValueRange.of(column) for name, column in columns.items()}
    if len(extents) > _WIDE:
        low, high = min(x.low for x in extents.values()), max(x.high for x in extents.values())
        extents = {name: ValueRange(x.codes, x.n_others, low, high) for name, x in extents.items()}
    for name, extent in extents.items():
        refuse(name, extent, columns[name].codes, request)


def refuse(name: str, extent: ValueRange, labels: Mapping[str, str], request: Request) -> None:
    """Raise if a value looks like a code, and the user has not said that it is a measurement."""
    kept = {value for text in request.keep for value in numerals.values(text)}
    for code, count in _suspects(extent, labels):
        if code not in kept:
            text, typed = as_text(code), int(code) if code.is_integer() else code
            label = f", labelled {labels[text]!r}," if text in labels else ""
            raise InputError(
                f"{name!r} is {text}{label} in {plural(count, 'row')}, and otherwise runs from "
                f"{extent.low:g} to {extent.high:g}. If {text} stands for a missing value, give ",
                Setting("na", typed),
                ". If it was measured, give ",
                Setting("keep", typed),
                ".",
            )


def _suspects(extent: ValueRange, labels: Mapping[str, str]) -> Iterator[tuple[float, int]]:
    """The codes that do not belong, from the nearest. One that does belong widens the range."""
    near = sorted(extent.codes, key=lambda code: max(extent.low - code, code - extent.high))
    for code in near if extent.n_others else ():
        gap = max(extent.low - code, code - extent.high)
        # A label may also name the last step of a scale.
        if gap > 1 if as_text(code) in labels else _is_out_of_place(code, gap, extent):
            yield code, extent.codes[code]
        else:
            extent = replace(extent, low=min(extent.low, code), high=max(extent.high, code))


def _is_out_of_place(code: float, gap: float, extent: ValueRange) -> bool:
    low, high, recurs = extent.low, extent.high, extent.codes[code] > 1
    fractional = bool(low % 1 or high % 1)
    if extent.n_others < _FEWEST_OTHERS or gap <= 0:
        return False
    if code == -1:  # which is also the foot of many a scale
        return low >= 0 and (fractional or low > 5 or (recurs and high > 25))
    if code == 9:
        return recurs and not fractional and 0 <= low < high <= 5 and extent.n_others >= 10
    if code < 0 <= low:
        return True
    if 0 < code < 100 and not (recurs or fractional or extent.n_others >= 30):  # a table of counts
        return False
    far = gap > (high - low) * (0.5 if recurs else 2) > 0
    return far and abs(code) > 1.25 * max(abs(low), abs(high))
