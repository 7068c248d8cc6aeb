"""A pandas index, as evidence of which rows of two results are the same subjects."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..kernels.arrays import Array, Ints
from .caching import Record, cached

# A design repeats its classes at most this far apart, as a case with five controls does.
PERIODS = range(2, 7)


@dataclass(frozen=True, eq=False)
class RowIndex(Record):
    """An index as hashes, for pairing. It holds no label, since labels may name patients.

    Attributes:
        hashes: One for each row's label.
        kind: Equal for indexes of one name and type, whose labels can be held against each other.
        bare: Whether it is unnamed and runs 0, 1, 2, ..., as any frame's does by default.
        numbered: Whether its labels may be mere row numbers, which unrelated frames share.
        regular: Whether those numbers give the truth away, as in a file that lists cases first.
    """

    hashes: Array
    kind: tuple[Any, ...]
    bare: bool
    numbered: bool
    regular: bool

    @classmethod
    def of(cls, index: Any, truth: Array) -> "RowIndex":
        """Read a pandas index, whose rows have the outcomes `truth`."""
        import pandas as pd

        # The conversion makes 7, 7.0 and a 7 among objects the same label.
        levels = index.set_names(range(index.nlevels)).to_frame(index=False).convert_dtypes()
        hashes = pd.util.hash_pandas_object(levels, index=False).to_numpy()
        first = levels.iloc[:, 0]
        whole = index.nlevels == 1 and first.dtype.kind in "iu" and not first.hasnans
        kind = (whole, *map(str, index.names))
        if not whole or (index.name is not None and first.min() > 1):
            return cls(hashes, kind, False, False, False)
        numbers = first.to_numpy(np.int64)
        bare = index.name is None and np.array_equal(numbers, np.arange(len(numbers)))
        known = truth != -1
        return cls(hashes, kind, bare, True, _regular(numbers[known], truth[known]))

    @cached
    def unique(self) -> bool:
        """Whether each row has a label of its own."""
        ordered = np.sort(self.hashes)
        return bool(np.all(ordered[1:] != ordered[:-1]))

    def places_in(self, other: "RowIndex") -> Ints:
        """For each row, a row of `other` with the same label, or -1."""
        return positions_among(self.hashes, other.hashes)


def positions_among(wanted: Array, among: Array) -> Ints:
    """Where each of `wanted` lies in `among`, or -1."""
    order, own = np.argsort(among), np.argsort(wanted)
    found = np.empty(len(wanted), np.int64)
    found[own] = order[np.minimum(np.searchsorted(among[order], wanted[own]), len(among) - 1)]
    return np.where(among[found] == wanted, found, -1)


def sorted_by_class(truth: Array) -> bool:
    """Whether each class is in one run, or the times are in order."""
    known = truth[truth != -1]
    run_starts = known[np.r_[True, known[1:] != known[:-1]]]
    if len(run_starts) > 1000 or known.dtype.kind == "f":  # times, rather than classes
        return bool(np.all(known[1:] >= known[:-1]) or np.all(known[1:] <= known[:-1]))
    return len(np.unique(run_starts)) == len(run_starts)


def _regular(numbers: Ints, truth: Array) -> bool:
    def repeats(period: int) -> bool:
        phase, usual = numbers % period, np.zeros(period, truth.dtype)
        usual[phase] = truth
        return np.array_equal(usual[phase], truth)

    return any(map(repeats, PERIODS)) or sorted_by_class(truth[np.argsort(numbers)])
