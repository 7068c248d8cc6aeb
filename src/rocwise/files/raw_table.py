"""Columns as a file holds them, before any text is read as a number or label."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocwise.core.messages import Note

from .precision import widened

Row = Sequence[Any]


def as_text(cell: object) -> str:
    """A cell of any type as a spreadsheet shows it."""
    if isinstance(cell, str):
        return cell
    if isinstance(cell, bool | np.bool_):
        return str(cell).upper()
    if isinstance(cell, float | np.floating) and abs(float(cell)) < 2**63 and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, datetime):
        return str(cell).removesuffix(" 00:00:00")
    # A workbook's error cell holds its text in `value`.
    return "" if cell is None else str(getattr(cell, "value", cell))


@dataclass(frozen=True)
class RawColumn:
    """One column: the cells that the file stores as numbers, and all others as text."""

    texts: list[str]
    numbers: NDArray[Any] | None = None
    """One entry per row, meaningless in the rows of `texts`. None if every cell is text."""
    text_rows: NDArray[np.intp] | None = None
    """Where the texts stand. Given with `numbers`."""
    typed: bool = False
    """Whether the file declares the type of `numbers`, which is then kept."""
    mark: str | None = None
    """The decimal mark, if `numbers` were converted from text that shows it."""
    value_labels: Mapping[str, str] = field(default_factory=dict)
    declared_missing: frozenset[str] = frozenset()
    times: NDArray[np.int64] | None = None
    """How many rows each cell stands for, where the cells are a large column's digest."""

    def __len__(self) -> int:
        return len(self.texts if self.numbers is None else self.numbers)

    @property
    def rows(self) -> NDArray[np.intp]:
        """The row of each text."""
        return np.arange(len(self.texts)) if self.text_rows is None else self.text_rows

    def declared_reason(self, code: str) -> str:
        """Why a cell is missing that holds one of the file's own missing codes."""
        label = self.value_labels.get(code)
        return f"declared missing ({code}: {label})" if label else f"declared missing ({code})"

    def recurs(self, row: int) -> bool:
        """Whether a cell is filled, and another row holds the same."""
        if len(at := np.flatnonzero(self.rows == row)):
            text = self.texts[at[0]]
            return bool(text.strip()) and self.texts.count(text) > 1
        assert self.numbers is not None
        return int(np.count_nonzero(np.delete(self.numbers, self.rows) == self.numbers[row])) > 1

    def where(self, keep: NDArray[np.bool_]) -> "RawColumn":
        """The cells marked in `keep`."""
        kept = replace(self, texts=list(compress(self.texts, keep[self.rows].tolist())))
        if self.numbers is None:
            return kept
        text_rows = (np.cumsum(keep) - 1)[self.rows[keep[self.rows]]]
        return replace(kept, numbers=self.numbers[keep], text_rows=text_rows)

    def emptied(self, rows: Sequence[int]) -> "RawColumn":
        """The column with nothing in these rows."""
        texts = dict(zip(self.rows.tolist(), self.texts, strict=True)) | dict.fromkeys(rows, "")
        text_rows = None if self.numbers is None else np.array(sorted(texts), np.intp)
        return replace(self, texts=[texts[row] for row in sorted(texts)], text_rows=text_rows)

    @classmethod
    def of(cls, cells: list[Any]) -> "RawColumn":
        """Sort cells of any types into numbers and text."""
        if set(map(type, cells)) <= {str}:
            return cls(cells)
        rows = [row for row, cell in enumerate(cells) if type(cell) not in (float, int)]
        numbers = cells.copy()
        for row in rows:
            numbers[row] = 0
        texts = [as_text(cells[row]) for row in rows]
        return cls(texts, np.array(numbers, float), np.array(rows, np.intp))

    @classmethod
    def merged(cls, texts: NDArray[Any], numbers: NDArray[Any], **fields: Any) -> "RawColumn":
        """A column from two arrays of one length, each masked where the other holds the cell."""
        rows = np.flatnonzero(~np.ma.getmaskarray(texts))
        return cls(np.ma.getdata(texts)[rows].tolist(), np.ma.filled(numbers, 0), rows, **fields)

    @classmethod
    def joined(cls, parts: Sequence["RawColumn"]) -> "RawColumn":
        """The same column of several files, end to end."""
        texts = [text for part in parts for text in part.texts]
        filled = [part for part in parts if len(part) > len(part.texts)]
        kind = np.result_type(
            *{np.asarray(part.numbers).dtype for part in filled} or {np.dtype(float)}
        )
        numbers = [
            np.zeros(len(part), kind) if part.numbers is None else widened(part.numbers, kind)
            for part in parts
        ]
        starts = np.cumsum([0, *map(len, parts)])
        return cls(
            texts,
            np.concatenate(numbers),
            np.concatenate([part.rows + start for part, start in zip(parts, starts, strict=False)]),
            bool(filled) and all(part.typed for part in filled),
            next((part.mark for part in parts if part.mark), None),
            parts[0].value_labels,
            parts[0].declared_missing,
        )


@dataclass(frozen=True)
class RawTable:
    """The columns that were asked for, from one file or several."""

    columns: dict[str, RawColumn]
    place: Callable[[int], str]
    """A row's place, as a message says it: "line 7 of 'study.csv'"."""
    notes: tuple[Note, ...] = ()
    separator: str | None = None
    usual_mark: str | None = None
    """The decimal mark for a column that does not show its own."""
    encoding_note: str = ""
    """Says which encoding was guessed, if one was: a name or label may then be misspelled."""
    margins: Sequence[RawColumn] = ()
    """The first columns, asked for or not, where a row of totals has its name."""
    after_blanks: Sequence[int] = ()
    """The rows that follow a blank one."""

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))
