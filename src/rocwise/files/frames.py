"""A data frame as a dataset, so that an analysis takes it as it takes a file."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from rocwise.core.columns import column, column_names
from rocwise.core.errors import InputError
from rocwise.core.labels import label_text

from .dataset import Dataset
from .filtering import filtered
from .parsed_column import DetectionLimit, ParsedColumn, mark_missing, union
from .request import Request


def read_frame(frame: Any, request: Request) -> Dataset:
    """The columns that `request` asks for, of a data frame, a dict or another dataset."""
    if request.transpose:
        raise InputError("Only a file can have features in rows. Give the frame's transpose.")
    every = column_names(frame)
    found = {name: _column(frame, name) for name in (every if request.rest else request.columns)}
    unused = {name: frame[name] for name in every if request.with_unused and name not in found}
    judged = {x.column: _column(frame, x.column) for x in request.where} | found
    if len(sizes := {len(each.values) for each in judged.values()}) != 1:
        raise InputError("The columns differ in length. Give one value of each for every row.")
    earlier = frame if isinstance(frame, Dataset) else Dataset({}, 0)
    data = Dataset(found, sizes.pop(), earlier.notes, "", unused, earlier.excluded)
    if not request.where:
        return data
    kept, excluded = filtered(
        request, data.n_read, lambda name, rows, _: judged[name].take(np.flatnonzero(rows))
    )
    total = Counter(earlier.excluded)
    total.update(excluded)
    return replace(data.subset(kept), excluded=dict(total))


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
