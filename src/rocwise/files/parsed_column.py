"""A column's values, with what its cells said beyond them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocwise.core.errors import InputError, listing, plural
from rocwise.core.messages import Note

from .precision import widened
from .text_normalization import quoted

Mask = NDArray[np.bool_]


class DetectionLimit(NamedTuple):
    """A result known only to lie past a bound, such as `<0.01`."""

    text: str
    sign: int
    """-1 for a result below the bound, and 1 for one above."""
    value: float
    """The nearest float to the bound that the result could be."""


@dataclass(frozen=True)
class ParsedColumn:
    """Values by row. No row is in two gaps."""

    values: NDArray[Any]
    gaps: Mapping[str, Mask] = field(default_factory=dict)
    """The rows without a value, by reason."""
    limits: Mapping[DetectionLimit, Mask] = field(default_factory=dict)
    codes: Mapping[str, str] = field(default_factory=dict)
    """Value labels by their codes."""
    doubt: str | None = None
    """A cell such as `1,234`, if the whole column could as well be 1,000 times as large."""
    order: tuple[str, ...] = ()
    """The labels from lowest to highest, where they are graded."""
    percent: bool = False
    notes: tuple[Note, ...] = ()

    @property
    def absent(self) -> Mask:
        """The rows without a value."""
        return union(self.gaps, len(self.values))

    @property
    def distinct(self) -> list[Any]:
        """The values that occur, in the order of their first rows."""
        return list(dict.fromkeys(np.ma.getdata(self.values)[~self.absent].tolist()))

    def take(self, rows: NDArray[np.intp], reason: str = "empty") -> "ParsedColumn":
        """The given rows. Row -1 becomes a gap with this reason."""
        present = rows >= 0
        gaps = {why: mask[rows] & present for why, mask in self.gaps.items()}
        gaps[reason] = gaps.get(reason, False) | ~present
        limits = {limit: mask[rows] & present for limit, mask in self.limits.items()}
        values = mark_missing(np.ma.getdata(self.values)[rows], union(gaps, len(rows)))
        return replace(
            self, values=values, gaps=nonempty_masks(gaps), limits=nonempty_masks(limits)
        )


def union(masks: Mapping[Any, Mask], size: int) -> Mask:
    """The rows that are in any of the masks."""
    rows = np.zeros(size, bool)
    for mask in masks.values():
        rows |= mask
    return rows


def nonempty_masks(masks: Mapping[Any, Mask]) -> dict[Any, Mask]:
    """The masks that hold a row."""
    return {name: mask for name, mask in masks.items() if mask.any()}


def mark_missing(values: NDArray[Any], absent: Mask) -> NDArray[Any]:
    """Values with the absent rows marked as their type allows: NaN, None or a mask."""
    if not absent.any():
        return values
    if values.dtype.kind not in "fO":
        return np.ma.MaskedArray(values, absent)
    values = values.copy()
    values[absent] = np.nan if values.dtype.kind == "f" else None
    return values


def tie_at_limits(
    name: str, column: ParsedColumn, times: NDArray[np.int64] | None = None
) -> ParsedColumn:
    """Tie the results past each end of the measuring range, outside all measured values.

    `times` is how many rows each value stands for, in a large column's digest.
    """
    if not column.limits:
        return column
    values = widened(np.ma.getdata(column.values))
    times = np.ones(len(values), np.int64) if times is None else times
    notes = []
    for sign, side in ((-1, "below"), (1, "above")):
        limits = {limit: mask for limit, mask in column.limits.items() if limit.sign == sign}
        if not limits:
            continue
        rows = union(limits, len(values))
        inmost = min(limits, key=lambda limit: sign * limit.value)
        beyond = ~rows & ~column.absent & (sign * values > sign * inmost.value)
        if count := times[beyond].sum():
            raise InputError(
                f"{name!r} holds {quoted(inmost.text)} and also {plural(count, 'value')} "
                f"{side} that limit, such as {values[beyond][0]:.10g}, so their order is unknown. "
                f"Write those as {inmost.text} too."
            )
        values[rows] = inmost.value
        text = (
            f"{name!r} has {plural(times[rows].sum(), 'result')} given as "
            f"{listing((limit.text for limit in limits), 'or')}: kept, and tied {side} "
            "the measured values."
        )
        notes.append(Note("limits", text))
    return replace(
        column, values=mark_missing(values, column.absent), notes=(*column.notes, *notes)
    )
