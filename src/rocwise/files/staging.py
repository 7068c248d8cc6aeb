"""Large files' columns, copied to temporary Parquet with their plain numbers converted."""

import csv
from array import array
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

from rocwise.engines.database import wait_with_progress
from rocwise.engines.sql import file_literal, literal

from . import numerals, parquet
from .decimal_marks import joined_texts, shown_mark
from .delimited import TextLayout, count_lines, find_layout, in_dialect, suspect_row_sql
from .dialect import Dialect
from .formats import format_of
from .header import locate
from .paths import InputFile
from .request import Request
from .row_reader import FieldCounts, Record

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

_SHOWS_NO_MARK = "[^.,]*| *[-+]?[1-9][0-9]{0,2}[.,][0-9]{3} *"


@dataclass(frozen=True)
class Staged:
    """One file's copy. Column i has its numbers in n{i} and its other cells in t{i}.

    Attributes:
        types: Each column's type in the file, by its name: VARCHAR for text.
        marks: The decimal mark that each numeric column of text shows, if it shows one.
        place: Where a row stands, as a message says it.
    """

    path: Path
    n_rows: int
    types: Mapping[str, str]
    marks: Mapping[str, str | None]
    place: Callable[[int], str]
    notes: tuple[str, ...] = ()
    separator: str | None = None
    encoding_note: str = ""


@dataclass(frozen=True)
class Stager:
    """Copies the file with this `number` to `folder`. All take the decimal marks of the `first`."""

    connection: "DuckDBPyConnection"
    request: Request
    source: InputFile
    number: int
    folder: Path
    first: Staged | None

    @property
    def path(self) -> Path:
        """Where the copy goes."""
        return self.folder / f"{self.number}.parquet"

    def run(self) -> Staged:
        """Make the copy, or raise as the reader in memory would."""
        if format_of(self.source) == "Parquet":
            return self._parquet()
        return in_dialect(self.source, self.request, self._text)

    def _parquet(self) -> Staged:
        source = self.source
        self.request.refuse(source, "a Parquet file", "sheet", "encoding", "transpose")
        with parquet.parquet_errors(source):
            names = parquet.column_names(self.connection, source)
            positions, notes = locate(names, self.request, source.name)
            cells = parquet.relation(self.connection, source, list(positions.values()))
        staged = self._copied(cells, list(positions), None, "false")
        return replace(staged, notes=notes)

    def _text(self, dialect: Dialect) -> Staged:
        import duckdb

        layout = find_layout(dialect, self.request)
        header = layout.header
        if layout.suits_duckdb:
            with suppress(duckdb.InvalidInputException, duckdb.ConversionException):
                cells = layout.relation(self.connection)
                staged = self._copied(
                    cells, list(header.positions), dialect.separator, suspect_row_sql(cells)
                )
                if count_lines(dialect) == header.start + staged.n_rows:
                    place = layout.grid.place
                    return replace(
                        staged, place=lambda row: place(header.start + row + 1), notes=header.notes
                    )
        return self._irregular(layout)

    def _irregular(self, layout: TextLayout) -> Staged:
        """Copy a file that DuckDB might misread, record by record, by way of a plain one."""
        header, grid, plain = layout.header, layout.grid, self.path.with_suffix(".csv")
        positions, blanks, ends = list(header.positions.values()), array("q"), [0, 0]
        with plain.open("w", encoding="utf-8", newline="") as file:
            write = csv.writer(file, quoting=csv.QUOTE_ALL).writerow
            for number, row in _rows(layout, blanks):
                write([row[position] for position in positions])
                ends = [ends[0] or number, number]
        fields = ", ".join(f"c{i}: 'VARCHAR'" for i in range(len(positions)))
        cells = self.connection.sql(
            f"FROM read_csv({file_literal(plain)}, columns = {{{fields}}}, auto_detect = false, "
            "header = false, delim = ',', quote = '\"', escape = '\"', hive_partitioning = false)"
        )
        staged = self._copied(cells, list(header.positions), grid.separator, "false")
        plain.unlink()

        def place(row: int) -> str:
            return grid.place(next(islice(_rows(layout, array("q")), row, None))[0])

        return replace(staged, place=place, notes=(*header.notes, *grid.breaks(blanks, ends)))

    def _copied(
        self, cells: "DuckDBPyRelation", names: list[str], separator: str | None, doubt: str
    ) -> Staged:
        """Write the copy. A row for which `doubt` holds raises a `duckdb.InvalidInputException`."""
        types = dict(zip(names, map(str, cells.types), strict=True))
        texts = [x for x in names if types[x] == "VARCHAR" and x in self.request.numeric]
        marks = {name: self._mark(cells, names.index(name), name) for name in texts}
        numbers, others = [], []
        for i, name in enumerate(names):
            number, text = f"c{i}", "''"
            if types[name] == "VARCHAR":
                mark = marks.get(name) or ("." if separator == "," else None)
                number = _plain_number(f"c{i}", mark) if name in marks else "NULL::DOUBLE"
                text = f"coalesce(c{i}, '')"
            numbers.append(f"{number} AS n{i}")
            others.append(f"n{i}, CASE WHEN n{i} IS NULL THEN {text} END AS t{i}")
        checked = cells.filter(f"CASE WHEN {doubt} THEN error('irregular') ELSE true END")
        copy = checked.select(", ".join(["*", *numbers])).select(
            ", ".join([f"{self.number}::BIGINT AS file", *others])
        )
        wait_with_progress(self.connection, partial(copy.write_parquet, str(self.path)), "Reading")
        count = self.connection.sql(f"SELECT count(*) FROM read_parquet({file_literal(self.path)})")
        name = self.source.name
        return Staged(
            self.path,
            count.fetchall()[0][0],
            types,
            marks,
            lambda row: f"row {row + 1} of {name}",
            separator=separator,
        )

    def _mark(self, cells: "DuckDBPyRelation", place: int, name: str) -> str | None:
        if self.request.decimal or self.first:
            return self.request.decimal or (self.first.marks.get(name) if self.first else None)
        showing = cells.select(f"c{place} AS c").filter(
            f"regexp_matches(c, '[0-9]') AND NOT regexp_full_match(c, {literal(_SHOWS_NO_MARK)})"
        )
        found = wait_with_progress(self.connection, showing.limit(1000).fetchall, "Reading")
        return shown_mark(joined_texts([text for (text,) in found]), self.request.na)


def _plain_number(cell: str, mark: str | None) -> str:
    """SQL for the value of a cell that is a number as programs write it, and otherwise null."""
    pattern = numerals.plain(mark, "{1,15}") + (f"|[-+]?[{mark}][0-9]+" if mark else "")
    pointed = f"replace({cell}, ',', '.')" if mark == "," else cell
    is_plain = f"regexp_full_match({cell}, {literal(f' *(?:{pattern}) *')})"
    return f"CASE WHEN {is_plain} THEN try_cast({pointed} AS DOUBLE) END"


def _rows(layout: TextLayout, blanks: "array[int]") -> Iterator[Record]:
    header = layout.header
    with closing(layout.dialect.records()) as records:
        body = islice(records, header.start, None)
        yield from layout.grid.rows(body, header, FieldCounts.of(header, layout.body), blanks)
