"""A column's decimal mark, inferred from its own cells."""

import re
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np

from rocwise.core.column_metadata import WHICH_DECIMAL_MARK
from rocwise.core.errors import InputError
from rocwise.core.messages import Note, Setting

from . import numerals
from .parsed_column import ParsedColumn
from .raw_table import RawColumn
from .text_normalization import JOINT, MISSING, join, key, quoted

MARK_NAMES = {".": "a decimal point", ",": "a decimal comma"}
_COLUMNS_TO_JUDGE = 200
_MAY_SHOW_MARK = re.compile("\0(?![-+]?[1-9][0-9]{0,2}[.,][0-9]{3}\0)([^\0.,]*[.,][^\0]*)")


def joined_texts(texts: list[str]) -> str:
    """A column's texts in one string, each with a joint on either side."""
    return JOINT + numerals.to_ascii(join(texts)) + JOINT if texts else JOINT


@lru_cache(maxsize=4096)
def gap_reason(text: str, na: tuple[str, ...]) -> str | None:
    """Why a cell of a numeric column is missing, if its text says so."""
    text_key = key(numerals.to_ascii(text))
    codes = (code for code in na if key(numerals.to_ascii(code)) == text_key)
    return MISSING.get(text_key) or next(codes, None)


def shown_mark(framed: str, na: tuple[str, ...]) -> str | None:
    """The mark of the first cell that is a number with only one of the two."""
    if "." in framed or "," in framed:
        for found in _MAY_SHOW_MARK.finditer(framed):
            if not gap_reason(found[1], na) and len(marks := numerals.marks(found[1])) < 2:
                return marks or None
    return None


def common_mark(columns: Iterable[RawColumn], na: tuple[str, ...]) -> str | None:
    """The one mark that a table's first columns show.

    Among thousands of features some will read two ways by chance, though all were written alike.
    """
    shown = {
        shown_mark(joined_texts(cells.texts), na) for cells in islice(columns, _COLUMNS_TO_JUDGE)
    }
    marks = [mark for mark in shown if mark]
    return marks[0] if len(marks) == 1 else None


def two_way_cell(framed: str, marks: str, na: tuple[str, ...]) -> str | None:
    """A cell that holds one of these marks and reads two ways, such as `1,234`."""
    for mark in marks:
        if mark in framed:
            for found in re.finditer(f"\0([^\0{mark}]*[{mark}][^\0]*)", framed):
                if numerals.reads_two_ways(found[1]) and not gap_reason(found[1], na):
                    return found[1]
    return None


def groups_thousands(framed: str, mark: str) -> bool:
    """Whether a cell proves that `mark` parts thousands, as in `1.234,5` or `1.234.567`."""
    return bool(re.search(f"[0-9][{mark}][0-9]{{3}}[.,][0-9]", framed))


def mixed_marks_error(name: str, cell: str, mark: str) -> InputError:
    """The error for a cell that reads two ways, in a column whose decimal mark is the other."""
    small, large = _readings(cell)
    return InputError(
        f"{quoted(cell)} in {name!r} could be {small:g} or {large:g}, since other values have "
        f"{MARK_NAMES[mark]}. If it is {small:g}, write the column one way. If it is {large:g}, "
        "give ",
        Setting("decimal", mark),
        ".",
    )


def choose_decimal_mark(
    name: str, cell: str, point: ParsedColumn, comma: ParsedColumn, separator: str | None
) -> ParsedColumn:
    """Choose between a column's two readings if every rank is the same in both, or raise."""
    kept = ~point.absent
    readings = [np.asarray(column.values)[kept] for column in (point, comma)]
    ranks = [np.unique(values, return_inverse=True)[1] for values in readings]
    small, large = _readings(cell)
    both = f"{quoted(cell)} in {name!r} could be {small:g} or {large:g}"
    if not np.array_equal(ranks[0], ranks[1]):
        raise InputError(
            f"{both}, and the order of the values depends on it. Say which is the decimal mark: ",
            WHICH_DECIMAL_MARK,
            ".",
        )
    # Semicolons are what spreadsheets write where a point separates thousands. Elsewhere, three
    # decimals are no such sign if every value but 0 has them, and some are not .000.
    fixed = np.all((readings[0] != readings[1]) | (readings[0] == 0)) and np.any(readings[0] % 1)
    if "." in cell and separator != ";" and fixed:
        return point
    chosen = point if "." in cell else comma
    said = f"{both}. Both give the same order, and nothing else of it is used"
    note = Note("decimal-mark", said, "; ", Setting("decimal"), " settles it.", shared=f"{said}.")
    return replace(
        chosen,
        values=np.ma.filled(chosen.values.astype(float), np.nan),
        doubt=f"{quoted(cell)} in {name!r}",
        notes=(*chosen.notes, note),
    )


def _readings(cell: str) -> list[float]:
    found = (numerals.numeral(cell, mark) for mark in ".,")
    return sorted((float(each.spelling) for each in found if each), key=abs)
