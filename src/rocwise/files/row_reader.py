"""Rows of cells, from a text file or a sheet, to the columns that were asked for."""

from array import array
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, MutableSequence, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice, zip_longest
from operator import itemgetter
from typing import Any

from rocwise.core.errors import InputError, listing, plural
from rocwise.core.messages import Note

from . import size_limits
from .header import Header, find_header, is_blank, unnamed
from .raw_table import RawColumn, RawTable, Row, as_text
from .request import Request
from .text_normalization import quoted

# A row of cells, after the number by which its user knows it.
Record = tuple[int, Row]


@dataclass(frozen=True)
class FieldCounts:
    """The least and the greatest number of fields that a text file's rows may have."""

    least: int
    """Fewer, and a field that is seldom empty is lacking: the others may have shifted."""
    most: int
    """More than the header has, where every row ends with a separator."""

    @classmethod
    def of(cls, header: Header, body: Sequence[Row]) -> "FieldCounts":
        """The counts that the first rows of data show."""
        named = len(header.names)
        rows = [row for row in body if not is_blank(row)]
        if not rows:
            return cls(named, named)
        usual = Counter(map(len, rows)).most_common(1)[0][0]
        ends = sorted(_filled_width(row) for row in rows)
        most = usual if ends[-1] <= named < usual else named
        return cls(min(ends[len(ends) // 2], named), most)


def _filled_width(row: Row) -> int:
    return next((i + 1 for i in reversed(range(len(row))) if as_text(row[i]).strip()), 0)


@dataclass(frozen=True)
class RowReader:
    """Reads records into columns. Messages name a record as the `unit` 7 of `where`."""

    where: str
    unit: str
    separator: str = ""

    def place(self, number: int) -> str:
        """A row's place, as a message says it."""
        return f"{self.unit} {number} of {self.where}"

    def header(self, head: Sequence[Record], request: Request) -> Header:
        """The header among the first records."""
        header = find_header([row for _, row in head], request, self.where, self.separator)
        if not header.row:
            return header
        text = f"The header is on {self.unit} {head[header.row][0]}; what is above it was skipped."
        return replace(header, notes=(Note("header-row", text), *header.notes))

    def read(self, records: Iterable[Record], request: Request) -> RawTable:
        """Find the header and gather the columns, turning the table first if it lies sideways."""
        if request.transpose:
            turned = self._turned(list(records))
            table = RowReader(self.where, "column").read(turned, replace(request, transpose=False))
            return replace(table, separator=self.separator)
        records = iter(records)
        head = list(islice(records, size_limits.HEAD_ROWS))
        header = self.header(head, request)
        shape = FieldCounts.of(header, [row for _, row in head[header.start :]])
        return self._gather(chain(head[header.start :], records), header, shape)

    def _turned(self, records: list[Record]) -> Iterable[Record]:
        size_limits.check(
            len(records), size_limits.COLUMNS, f"{self.where} has {{}} rows", "Split the file."
        )
        head = records[: size_limits.HEAD_ROWS]
        header = self.header(head, Request((), rest=True))
        shape = FieldCounts.of(header, [row for _, row in head[header.row + 1 :]])
        rows: list[Row] = [header.names]
        for number, row in records[header.row + 1 :]:
            if not is_blank(row):
                rows.append(self._fitted(number, row, header, shape))
        return enumerate(zip_longest(*rows, fillvalue=""), 1)

    def rows(
        self,
        records: Iterable[Record],
        header: Header,
        shape: FieldCounts,
        blanks: MutableSequence[int],
    ) -> Iterator[Record]:
        """The rows of data, each with a field for every column. Blank ones go to `blanks`."""
        named, first = len(header.names), next(iter(header.positions.values()))
        for number, row in records:
            if len(row) != named or not str(row[first]).strip():
                if is_blank(row):
                    blanks.append(number)
                    continue
                row = self._fitted(number, row, header, shape)
            yield number, row

    def _gather(self, records: Iterable[Record], header: Header, shape: FieldCounts) -> RawTable:
        positions = list(header.positions.values())
        first = next((place for place, name in enumerate(header.names) if name), 0)
        picked = [*positions, max(first - 1, 0), first]
        pick = itemgetter(*picked)
        flat: list[Any] = []
        numbers, blanks = array("q"), array("q")
        for number, row in self.rows(records, header, shape, blanks):
            flat.extend(pick(row))
            numbers.append(number)
        columns = {}
        for offset, (name, position) in enumerate(header.positions.items()):
            cells = flat[offset :: len(picked)]
            if header.names[position] or name != unnamed(position) or not is_blank(cells):
                columns[name] = RawColumn.of(cells)
        notes = (*header.notes, *self.breaks(blanks, numbers))
        margins = {picked[at]: flat[len(picked) + at :: len(picked)] for at in (-2, -1)}
        return RawTable(
            columns,
            lambda row: self.place(numbers[row]),
            notes,
            self.separator,
            margins=[RawColumn.of(cells) for at, cells in margins.items() if at not in positions],
            after_blanks=[bisect(numbers, blank) for blank in blanks],
        )

    def breaks(self, blanks: Sequence[int], numbers: Sequence[int]) -> list[Note]:
        """A note on blank rows between rows of data: what follows may be another table."""
        inner = [blank for blank in blanks if numbers and numbers[0] < blank < numbers[-1]]
        if not inner:
            return []
        text = (
            f"Skipped {plural(len(inner), f'blank {self.unit}')} within the table "
            f"({listing(inner, most=4)}), and read on to {self.unit} {numbers[-1]}."
        )
        return [Note("blank-rows", text)]

    def _fitted(self, number: int, row: Row, header: Header, shape: FieldCounts) -> Row:
        """A row with a field for every column, unless its values may have shifted."""
        named = len(header.names)
        if len(row) > named and (len(row) > shape.most or not is_blank(row[named:])):
            remedy = f"If a value holds {self.separator!r}, put it in quotes."
            raise self._misfit(number, row, named, remedy)
        if len(row) < named and self.separator == " ":
            raise self._misfit(number, row, named, "Write each missing value as NA.")
        if len(row) < shape.least:
            # With one value, as where cases outnumber controls, nothing can be paired wrongly.
            held = sum(position < len(row) for position in header.positions.values())
            if held > 1 or held == len(header.positions):
                raise self._misfit(number, row, named, "Give each missing value an empty field.")
        return [*row, *[""] * (named - len(row))] if len(row) < named else row

    def _misfit(self, number: int, row: Row, named: int, remedy: str) -> InputError:
        return InputError(
            f"There are {plural(len(row), 'field')} on {self.place(number)}, but {named:,} in the "
            f"header, so its values may be in the wrong columns: "
            f"{quoted(self.separator.join(row), 120)}. {remedy}"
        )
