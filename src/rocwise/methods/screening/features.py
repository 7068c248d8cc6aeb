"""A matrix of features, dense or sparse, which is read a block at a time."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np

from ...core.caching import Record
from ...core.columns import Column, as_frame, check_aligned
from ...core.errors import InputError, plural
from ...core.matrices import as_array, columns_of
from ...kernels.arrays import Array, Bools

_EXACT = 2**53  # floats hold every whole number under this


@dataclass(frozen=True, eq=False)
class Features(Record):
    """Samples in rows and features in columns. It owns its values.

    Attributes:
        values: An array, or a sparse matrix by columns, with NaN where a value is missing.
        originals: The columns for which `values` holds ranks, since floats cannot hold them.
    """

    values: Any
    names: tuple[str, ...]
    originals: Mapping[int, Column] = field(default_factory=dict)

    def blocks(self, cells: int) -> list[slice]:
        """Runs of features that hold about this many values, or one feature."""
        step = max(1, cells // self.values.shape[0])
        return [slice(start, start + step) for start in range(0, len(self.names), step)]

    def block(self, features: slice) -> Array:
        """Some features as dense floats (features × samples), which may be a view."""
        part = self.values[:, features]
        dense: Array = part if isinstance(part, np.ndarray) else part.toarray()
        return dense.T if dense.dtype in (np.float32, np.float64) else dense.T.astype(float)

    def column(self, place: int) -> Column:
        """One feature, on its own scale."""
        if place in self.originals:
            return self.originals[place]
        part = self.values[:, place : place + 1]
        values = (part if isinstance(part, np.ndarray) else part.toarray())[:, 0]
        gaps = values != values
        return Column("feature", values, gaps if gaps.any() else None, self.names[place])

    def where(self, keep: Array) -> Self:
        """The samples marked in `keep`."""
        originals = {place: _rows_of(each, keep) for place, each in self.originals.items()}
        return replace(self, values=self.values[keep], originals=originals)


def read_features(given: Any, names: Sequence[Any] | None) -> tuple[Features, Column]:
    """The features, and a column that stands for their rows when they are lined up with others."""
    values, own_names, index = _plain(given)
    originals: dict[int, Column] = {}
    if values is None:
        columns = columns_of(given, "feature")
        values, originals = _column_by_column(columns)
        own_names = [each.name or str(place) for place, each in enumerate(columns)]
        index = next((each.index for each in columns if each.index is not None), None)
    if not (count := values.shape[1]):
        raise InputError("features has no columns. Give one or more.", argument="features")
    if names is not None and (isinstance(names, str) or len(names) != count):
        raise InputError(
            f"names must list one name for each of the {plural(count, 'feature')}.",
            argument="names",
        )
    texts = tuple(map(str, (own_names or range(count)) if names is None else names))
    stand_in = Column("features (with samples in rows)", np.zeros(values.shape[0]), index=index)
    return Features(values, texts, originals), stand_in


def _plain(given: Any) -> tuple[Any, Sequence[Any], Any]:
    """A copy of a matrix of plain numbers, with any names and index. Otherwise None for it."""
    if "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(given):
        return _sparse(given), (), None
    names, index = (), None
    if (frame := as_frame(given)) is not None:
        import narwhals as nw

        if not all(dtype.is_float() or dtype.is_integer() for dtype in frame.schema.values()):
            return None, names, index
        given, names, index = frame.to_numpy(), frame.columns, nw.maybe_get_index(frame)
    elif isinstance(given, Mapping | str):
        return None, names, index
    array = as_array(given, "features")
    if array.ndim != 2 or np.ma.is_masked(array) or not _exact_as_floats(array, names != ()):
        return None, names, index
    return np.array(array, array.dtype.newbyteorder("="), order="K"), names, index


def _exact_as_floats(array: Array, converted: bool) -> bool:
    """True if floats keep the values apart. A frame's integers may already have been rounded."""
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        return False
    if not array.size or (array.dtype.kind == "f" and not converted):
        return True
    return not (np.fmax.reduce(array, None) >= _EXACT or np.fmin.reduce(array, None) <= -_EXACT)


def _sparse(given: Any) -> Any:
    if given.ndim != 2 or not _exact_as_floats((matrix := given.tocsc(copy=True)).data, False):
        raise InputError(
            "Sparse features must be a matrix of real numbers, with whole ones under 2**53. "
            "Convert them, or give a dense array."
        )
    matrix.sum_duplicates()
    return matrix


def _column_by_column(columns: Sequence[Column]) -> tuple[Array, dict[int, Column]]:
    if not columns:
        return np.empty((0, 0)), {}
    check_aligned(columns)
    values, originals = np.empty((len(columns), len(columns[0].values))), {}
    for place, each in enumerate(columns):
        each.require_numbers("Give numbers or ordered categories, or leave the column out.")
        plain = each.categories is None and not (each.limits or each.doubt)
        if plain and _exact_as_floats(each.values, False):
            values[place] = each.numbers()
        else:
            ranks = each.levels()[0]
            values[place] = np.where(ranks < 0, np.nan, ranks)
            originals[place] = _rows_of(each, np.ones(len(ranks), bool))
    return values.T, originals


def _rows_of(column: Column, keep: Bools) -> Column:
    missing = None if column.missing is None else column.missing[keep]
    return replace(column, values=column.values[keep], missing=missing, index=None, source=None)
