"""A column's type, inferred from its cells: numbers, graded labels or plain labels."""

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.labels import UNDECIDED
from rocwise.core.messages import Setting

from . import numerals
from .decimal_marks import gap_reason
from .labels import to_labels
from .numeric import NotANumberError, to_numbers
from .ordinal import ordinal_column, unordered_error
from .parsed_column import ParsedColumn, union
from .raw_table import RawColumn, RawTable, as_text
from .request import Request
from .text_normalization import key

_SAMPLE = 2000
_FEW_GRADES = 12


def interpret(name: str, table: RawTable, request: Request) -> ParsedColumn:
    """A column as numbers or as labels. Where numbers are asked for, graded labels will do."""
    cells, numeric = table.columns[name], name in request.numeric

    def labels() -> ParsedColumn:
        return ordinal_column(to_labels(name, cells, request.na), request.order)

    if name in request.labels or (_all_labelled(cells) and not numeric):
        return labels()
    try:
        column = to_numbers(name, table, request)
    except NotANumberError as error:
        found = labels()
        if found.order or not (numeric or _mostly_numbers(cells, request.na)):
            return found
        if _are_grades(found, request):
            raise unordered_error(error.cause, found) from None
        if numeric:
            raise
        hint = " If the column holds labels, name it as one with ", Setting("labels"), "."
        raise InputError(error.message, *hint) from None
    # Bounds alone, such as <65 and ≥65, name groups.
    if not numeric and column.limits and (column.absent | union(column.limits, len(cells))).all():
        return labels()
    return column


def _are_grades(column: ParsedColumn, request: Request) -> bool:
    """Whether a column has few labels, of which several are no numbers."""
    labels = column.distinct
    words = [label for label in labels if not numerals.marks(as_text(label))]
    return len(labels) <= _FEW_GRADES and len(words) > (0 if request.order else 1)


def _all_labelled(cells: RawColumn) -> bool:
    if not cells.value_labels or cells.numbers is None:
        return bool(cells.value_labels)
    stored = np.unique(np.delete(cells.numbers, cells.rows))
    return len(stored) > 0 and all(as_text(number) in cells.value_labels for number in stored)


def _mostly_numbers(cells: RawColumn, na: tuple[str, ...]) -> bool:
    """Whether at least half of the values are numbers, judged on rows spread over the column."""
    step = len(cells.texts) // _SAMPLE + 1
    texts = [text for text in cells.texts[::step] if not gap_reason(text, na)]
    numbers = [text for text in texts if numerals.values(text)]
    words = [key(text) for text in texts if not numerals.marks(text)]
    stored = np.delete(cells.numbers, cells.rows) if cells.numbers is not None else np.empty(0)
    # A test's results, such as 0, 1 and indeterminate.
    if (
        words
        and set(words) <= set(UNDECIDED)
        and len({*numbers, *map(as_text, np.unique(stored))}) < 3
    ):
        return False
    return len(numbers) + len(stored) / step >= max(len(words), 0.5)
