"""Columns that number a table's rows. In a table sorted by class, one would be the best feature."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from ...core.columns import as_frame, column, column_names

# What pandas, R, Stata and rocwise call a column of row numbers, and what people call one.
_NAME = re.compile(
    r"|unnamed: \d+|column \d+|\.\.\.\d+|__index_level_\d+__|_n|x|#|no\.?|nr\.?"
    r"|index|row|row[_ .]?(names?|number|num|nr|no)|(\w+[_ .])?id",
    re.IGNORECASE,
)
_FIRST_COLUMNS, _LONG_RUN, _SHORT_RUN = 3, 20, 4


def row_number_columns(table: Any) -> list[Any]:
    """The names of such columns of a frame or a mapping. Anything else has none."""
    is_table = isinstance(table, Mapping) or as_frame(table) is not None
    found = []
    for place, name in enumerate(column_names(table) if is_table else []):
        named = bool(_NAME.fullmatch(str(name)))
        if isinstance(name, str) and (named or place < _FIRST_COLUMNS):
            values = column(name, "feature", table).values
            if _number_rows(values, named and str(name).casefold() != "x"):
                found.append(name)
    return found


def _number_rows(values: Any, named: bool) -> bool:
    """Whole numbers that all differ, under such a name; or under any, a long run in steps of 1."""
    if values.dtype.kind not in "iuf" or len(values) < (_SHORT_RUN if named else _LONG_RUN):
        return False
    if not np.isfinite(values).all() or np.any(values % 1):
        return False
    return len(np.unique(values)) == len(values) if named else bool(np.all(np.diff(values) == 1))
