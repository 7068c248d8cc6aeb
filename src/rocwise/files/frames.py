"""A data frame as a dataset, so that an analysis takes it as it takes a file."""

from typing import Any

import numpy as np

from rocwise.core.columns import column, column_names
from rocwise.core.errors import InputError
from rocwise.core.labels import label_text

from .dataset import Dataset
from .parsed_column import DetectionLimit, ParsedColumn, mark_missing, union
from .request import Request


def read_frame(frame: Any, request: Request) -> Dataset:
    """The columns that `request` asks for, of a data frame, a dict or another dataset."""
    if request.transpose:
        raise InputError("Only a file can have features in rows. Give the frame's transpose.")
    every = column_names(frame)
    found = {name: _column(frame, name) for name in (every if request.rest else request.columns)}
    unused = {name: frame[name] for name in every if request.with_unused and name not in found}
    if len(sizes := {len(each.values) for each in found.values()}) != 1:
        raise InputError("The columns differ in length. Give one value of each for every row.")
    return Dataset(
        found, sizes.pop(), frame.notes if isinstance(frame, Dataset) else (), "", unused
    )


def _column(frame: Any, name: str) -> ParsedColumn:
    if isinstance(frame, Dataset):
        return frame.column(name)
    found = column(name, "column", frame)
    values = found.values.copy() if found.categories is None else found.categories[found.values]
    if values.dtype.kind == "U" or (found.categorical and found.categories is None):
        values = np.array([*map(label_text, values.tolist())], object)
    gaps = {} if found.missing is None else {"empty": found.missing}
    return ParsedColumn(
        mark_missing(values, union(gaps, len(values))),
        gaps,
        {
            DetectionLimit(text, -1 if "<" in text else 1, x): values == x
            for x, text in found.limits.items()
        },
        doubt=found.doubt,
        order=() if found.categories is None else tuple(found.categories.tolist()),
    )
