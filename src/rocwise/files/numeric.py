"""Cells to numbers. Only the distinct cells that are not plain numbers are handled one by one."""

import math
import re
from dataclasses import dataclass, replace
from itertools import compress, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocwise.core.errors import InputError
from rocwise.core.messages import Note, Part, Setting

from . import numerals
from .decimal_marks import (
    MARK_NAMES,
    choose_decimal_mark,
    gap_reason,
    groups_thousands,
    joined_texts,
    mixed_marks_error,
    shown_mark,
    two_way_cell,
)
from .numerals import OTHER_MARK, numeral
from .parsed_column import (
    DetectionLimit,
    Mask,
    ParsedColumn,
    mark_missing,
    nonempty_masks,
    tie_at_limits,
    union,
)
from .precision import widened
from .raw_table import RawColumn, RawTable
from .request import Request
from .text_normalization import JOINT, key, quoted, tidy

_NOT_PLAIN = {
    mark: re.compile(f"\0(?!{numerals.plain(mark)}\0)([^\0]*)(?=\0)") for mark in OTHER_MARK
}
# Leaving these out would bias every estimate: ranges, values with units, and results past a limit.
_IS_RESULT = re.compile(
    r"^[-<>≤≥~]* ?[0-9][0-9.,]* ?(?:[-–+][0-9. ,]*|[^\W\d]+(?:/\w+)?)$|^[<>≤≥]"
    r"|^(?:neg|negative|trace|bdl|blq|not detected|undetect.*|below .*|above .*)$"
)
_FLAGS = {"true": 1.0, "false": 0.0}


class NotANumberError(InputError):
    """A cell that should be a number is other text. `cause` says which, without a remedy."""

    def __init__(self, cause: str, *remedy: Part) -> None:
        super().__init__(cause, *remedy)
        self.cause = cause


@dataclass(frozen=True)
class _Gap:
    reason: str


# What a cell says besides its value: that it is missing, a limit, a "percent" or a "flag".
_Trait = _Gap | DetectionLimit | str


def to_numbers(name: str, table: RawTable, request: Request) -> ParsedColumn:
    """Read a column as numbers, or raise at the first cell that is not one."""
    cells = table.columns[name]
    framed = joined_texts(cells.texts)
    own = cells.mark or shown_mark(framed, request.na)
    mark = request.decimal or own or table.usual_mark
    column = _Reader(name, table, request, mark or ".").read(framed)
    if request.decimal:
        return tie_at_limits(name, column, cells.times)
    # A comma-separated file does not write thousands with a point.
    doubted = OTHER_MARK[mark] if mark else "," if table.separator == "," else ",."
    cell = two_way_cell(framed, doubted, request.na)
    if cell and mark:
        if own and not groups_thousands(framed, doubted):
            raise mixed_marks_error(name, cell, mark)
        text = f"In {name!r}, the mark in {quoted(cell)} was read as a thousands separator."
        column = replace(column, notes=(*column.notes, Note("thousands", text)))
    elif cell:
        comma = _Reader(name, table, request, ",").read(framed)
        column = choose_decimal_mark(name, cell, column, comma, table.separator)
    return tie_at_limits(name, column, cells.times)


@dataclass(frozen=True)
class _Reader:
    """Reads one column with one decimal mark."""

    name: str
    table: RawTable
    request: Request
    mark: str

    @property
    def cells(self) -> RawColumn:
        return self.table.columns[self.name]

    def read(self, framed: str) -> ParsedColumn:
        texts = framed.split(JOINT)[1:-1]
        values, traits = self._read_texts(texts, _NOT_PLAIN[self.mark].findall(framed))
        if self.cells.numbers is not None:
            values, traits = self._with_stored(self.cells.numbers, values, traits)
        limits = {
            trait: rows for trait, rows in traits.items() if isinstance(trait, DetectionLimit)
        }
        gaps = {trait.reason: rows for trait, rows in traits.items() if isinstance(trait, _Gap)}
        gaps = self._with_coded_gaps(values, gaps, union(limits, len(values)))
        absent = union(gaps, len(values))
        if "flag" in traits and not np.isin(values[~absent], (0, 1)).all():
            raise self._stray(int(traits["flag"][self.cells.rows].argmax()))
        notes = self._percent_notes(values, traits.get("percent"), absent)
        if not self.cells.typed and not limits:
            values = _whole(np.where(absent, 0.0, values), texts, self.cells)
        values, labels = mark_missing(values, absent), self.cells.value_labels
        return ParsedColumn(values, gaps, limits, labels, percent=bool(notes), notes=notes)

    def _read_texts(
        self, texts: list[str], odd: list[str]
    ) -> tuple[NDArray[Any], dict[_Trait, Mask]]:
        declared = self.cells.declared_missing
        odd = list(dict.fromkeys([*odd, *declared.intersection(texts)] if declared else odd))
        if not odd:
            return self._floats(texts), {}
        traits: dict[_Trait, list[int]] = {}
        odd_values = []
        for code, text in enumerate(odd):
            value, found = self._read_odd(text, texts)
            odd_values.append(value)
            for trait in found:
                traits.setdefault(trait, []).append(code)
        code_of = {text: code for code, text in enumerate(odd)}
        codes = np.fromiter(map(code_of.get, texts, repeat(-1)), np.intp, len(texts))
        values = np.array(odd_values)[codes]
        values[codes < 0] = self._floats(list(compress(texts, (codes < 0).tolist())))
        return values, {trait: _among(codes, some, len(odd)) for trait, some in traits.items()}

    def _floats(self, texts: list[str]) -> NDArray[np.float64]:
        if texts and self.mark == ",":
            texts = JOINT.join(texts).replace(",", ".").split(JOINT)
        return np.fromiter(map(float, texts), float, len(texts))

    def _read_odd(self, text: str, texts: list[str]) -> tuple[float, list[_Trait]]:
        if text in self.cells.declared_missing:
            return math.nan, [_Gap(self.cells.declared_reason(text))]
        if reason := gap_reason(text, self.request.na):
            return math.nan, [_Gap(reason)]
        found = numeral(text, self.mark)
        if found is None:
            if self.name in self.request.numeric and key(text) in _FLAGS:
                return _FLAGS[key(text)], ["flag"]
            raise self._stray(texts.index(text))
        value = float(found.spelling)
        traits: list[_Trait] = ["percent"] if found.percent else []
        if found.limit:
            sign = -1 if "<" in found.limit else 1
            value = value if "=" in found.limit else math.nextafter(value, sign * math.inf)
            traits.append(DetectionLimit(tidy(text), sign, value))
        return value, traits

    def _with_stored(
        self, numbers: NDArray[Any], values: NDArray[Any], traits: dict[_Trait, Mask]
    ) -> tuple[NDArray[Any], dict[_Trait, Mask]]:
        """Put the values that were read from text among the cells stored as numbers."""
        rows = self.cells.rows
        spread = {trait: np.zeros(len(numbers), bool) for trait in traits}
        for trait, mask in traits.items():
            spread[trait][rows] = mask
        if not self.cells.typed or not np.isnan(values).all():
            numbers = widened(numbers)
            numbers[rows] = values
        return numbers, spread

    def _with_coded_gaps(
        self, values: NDArray[Any], gaps: dict[str, Mask], bounded: Mask
    ) -> dict[str, Mask]:
        """Add stored NaNs, and the codes that the user named however their cells spell them."""
        coded = [("NaN", values != values)]
        coded += [(code, values == v) for code in self.request.na for v in numerals.values(code)]
        for reason, rows in coded:
            if rows.any():
                fresh = rows & ~bounded & ~union(gaps, len(values))
                gaps[reason] = gaps.get(reason, False) | fresh
        return nonempty_masks(gaps)

    def _percent_notes(
        self, values: NDArray[Any], percents: Mask | None, absent: Mask
    ) -> tuple[Note, ...]:
        if percents is None:
            return ()
        if (bare := ~percents & ~absent & (values != 0)).any():
            row = int(bare.argmax())
            raise InputError(
                f"{self.name!r} holds percentages, as on {self.table.place(int(percents.argmax()))}"
                f", but the {values[row]:g} on {self.table.place(row)} has no % sign, so its "
                "scale is unknown. Write the column one way."
            )
        text = f"The percentages in {self.name!r} were read as fractions: 12.5% is 0.125."
        return (Note("percentages", text),)

    def _stray(self, index: int) -> NotANumberError:
        text = tidy(self.cells.texts[index])
        found = (
            f"On {self.table.place(int(self.cells.rows[index]))}, {self.name!r} is {quoted(text)}"
        )
        if other := numerals.marks(text):
            source = "the stated mark is" if self.request.decimal else "earlier values have"
            return NotANumberError(
                f"{found}, with {MARK_NAMES[other]}, but {source} {MARK_NAMES[self.mark]}. "
                "Write the column one way."
            )
        missing = " If it means that there was none, give ", Setting("na", text[:200]), "."
        return NotANumberError(
            f"{found}, which is not a number.",
            " If it is a result, write it as a number, or as a limit such as <0.01.",
            *(() if _IS_RESULT.search(key(text)) else missing),
        )


def _among(codes: NDArray[np.intp], some: list[int], n_codes: int) -> Mask:
    chosen = np.zeros(n_codes + 1, bool)
    chosen[some] = True
    return chosen[codes]


def _whole(values: NDArray[np.float64], texts: list[str], cells: RawColumn) -> NDArray[Any]:
    """Integers if every value is one, with the digits that a float would lose."""
    if not (values == np.trunc(values)).all() or not (np.abs(values) < 2.0**63).all():
        return values
    integers = values.astype(np.int64)
    rows = cells.rows
    for index in np.flatnonzero(np.abs(values[rows]) >= 2.0**53):
        found = numeral(texts[index], ".")
        if found and found.spelling.lstrip("+-").isdigit():
            integers[rows[index]] = int(found.spelling)
    return integers
