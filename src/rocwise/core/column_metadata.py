"""Detection limits, a doubtful decimal mark and grades, which travel with a column's array."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ..kernels.arrays import Array
from .errors import InputError, listing
from .messages import Part, Setting, either

WHICH_DECIMAL_MARK = either(Setting("decimal", mark) for mark in ".,")


@dataclass(frozen=True)
class ColumnMetadata:
    """The way in which a column's values were recorded.

    Attributes:
        limits: The values that stand for results past a limit of measurement, such as "<0.01".
        doubt: A cell with its column, as in "'2,500' in 'dose'", if every value of the column
            could as well be 1,000 times as large.
        order: The labels from lowest to highest, where they are graded.
    """

    limits: Mapping[float, str] = field(default_factory=dict)
    doubt: str | None = None
    order: tuple[Any, ...] = ()

    def attached(self, values: Array) -> Array:
        """`values`, as an array that carries this recording if it says anything."""
        if self == ColumnMetadata():
            return values
        array = values.view(ArrayWithMetadata)
        array.recording = self
        return array


class ArrayWithMetadata(np.ndarray[Any, Any]):
    """An array with its `ColumnMetadata`. Subsets and copies keep that, and arithmetic drops it."""

    recording = ColumnMetadata()

    def __array_finalize__(self, source: Any) -> None:
        if isinstance(source, ArrayWithMetadata) and source.dtype == self.dtype:
            self.recording = source.recording

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return np.asarray(array)[()] if return_scalar else np.asarray(array)

    def __reduce__(self) -> Any:
        return self.recording.attached, (np.asarray(self),)

    def __repr__(self) -> str:
        return repr(np.asarray(self))


def refuse_doubt(doubt: str | None, what: Part) -> None:
    """Raise if the decimal mark is in doubt, where `what` needs the values and not their order."""
    if doubt:
        raise InputError(
            what,
            f" depends on whether the mark in {doubt} is a decimal one. Say which is the "
            "decimal mark: ",
            WHICH_DECIMAL_MARK,
            ".",
        )


def refuse_limits(limits: Mapping[float, str], what: Part, *remedy: Part) -> None:
    """Raise if results such as "<0.01" stand where `what` needs measured values."""
    if limits:
        raise InputError(
            what,
            " needs measured values, but some are given as "
            f"{listing(limits.values(), 'or')}. Replace them with values",
            *remedy,
            ".",
        )
