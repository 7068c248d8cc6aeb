"""Where a result's rows came from, which decides whether two results are paired."""

import os
import weakref
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ..kernels.arrays import Array, Ints
from .caching import Record, cached
from .row_index import RowIndex


class SourceToken:
    """Stands for one frame or truth object, even after that object is gone or pickled."""

    def __init__(self, target: Any) -> None:
        self.token = os.urandom(16)
        try:
            self._target: Any = weakref.ref(target)
        except TypeError:  # a list or dict: holding it keeps its id from being used again
            self._target = lambda: target

    @staticmethod
    def of(target: Any) -> "SourceToken":
        """The one `SourceToken` of `target`."""
        known = _sources.get(id(target))
        if known is None or known._target() is not target:
            known = _sources[id(target)] = SourceToken(target)
        return known

    def __getstate__(self) -> dict[str, Any]:
        return {"token": self.token}


_sources: weakref.WeakValueDictionary[int, SourceToken] = weakref.WeakValueDictionary()


@dataclass(frozen=True, eq=False)
class Origin(Record):
    """The rows as they were given, before any was left out.

    Attributes:
        source: The frame or truth object.
        outcome: What `truth` encodes, such as the column's name with its positive label.
        truth: Each row's outcome as a number, and -1 where it is missing.
        index_of_rows: The rows' pandas index, which is not read until results are paired. A
            pickle holds its `RowIndex` instead, and so none of its labels.
        named: Whether the truth is a column with a name.
        keys: The entries that were used, where the source is a dict. Unlike a frame's columns, a
            dict's entries need not be of the same rows.
    """

    source: SourceToken
    outcome: str
    truth: Array
    index_of_rows: Any = None
    named: bool = False
    keys: frozenset[str] | None = None

    @cached
    def index(self) -> RowIndex | None:
        """The rows' pandas index as a `RowIndex`, if they had one."""
        given = self.index_of_rows
        return (
            given
            if given is None or isinstance(given, RowIndex)
            else RowIndex.of(given, self.truth)
        )

    def same_frame(self, other: "Origin") -> bool:
        """Whether both come from one object, whose columns are all of the same rows."""
        linked = self.keys is None or other.keys is None or bool(self.keys & other.keys)
        return self.source.token == other.source.token and linked

    def same_index(self, other: "Origin") -> bool:
        """Whether both have the same labels in the same order, or neither has any."""
        ours, theirs = self.index_of_rows, other.index_of_rows
        if ours is None or theirs is None:
            return ours is theirs
        if not (isinstance(ours, RowIndex) or isinstance(theirs, RowIndex)) and ours.equals(theirs):
            return True
        assert self.index is not None
        assert other.index is not None
        return np.array_equal(self.index.hashes, other.index.hashes)

    def at(self, rows: Ints) -> "Origin":
        """These rows alone, in this order."""
        index = self.index and replace(self.index, hashes=self.index.hashes[rows], bare=False)
        return replace(self, truth=self.truth[rows], index_of_rows=index)

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"index_of_rows": self.index}
