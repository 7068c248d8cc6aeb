"""CSV and its kin. Large, regular files go through DuckDB, and all others record by record."""

from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.messages import Message, Note, Setting
from rocwise.engines.database import connect, fetch, fetched_texts
from rocwise.engines.sql import file_literal, literal

from . import numerals, size_limits
from .decimal_marks import gap_reason, joined_texts, shown_mark
from .dialect import Dialect, find_dialect, opened
from .header import Header, NoHeaderError
from .paths import InputFile
from .raw_table import RawColumn, RawTable, Row
from .request import Request
from .row_reader import RowReader

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

    from .staging import Staged

_Read = TypeVar("_Read", RawTable, "Staged")

# DuckDB takes a while to start, and a while for each column.
LARGE_BYTES = 2_000_000
_MOST_COLUMNS = 500


@dataclass(frozen=True)
class TextLayout:
    """What must be known to read a text file's columns: its dialect and its header."""

    dialect: Dialect
    header: Header
    body: Sequence[Row]
    """The first rows of data."""

    @property
    def grid(self) -> RowReader:
        """What messages say about its rows."""
        return _grid(self.dialect)

    @property
    def suits_duckdb(self) -> bool:
        """Whether `relation` can read it, as far as the first rows show."""
        widths = {len(row) for row in self.body if row}
        plain = self.dialect.is_utf8 and not self.dialect.spaced
        return plain and widths == {len(self.header.names)}

    def relation(self, connection: "DuckDBPyConnection") -> "DuckDBPyRelation":
        """The columns asked for as text, exactly as written, named c0, c1, ... in their order.

        An empty cell is '' rather than null. Empty lines are passed over, and any other row with
        too many or too few fields raises a `duckdb.Error` when the relation is run.
        """
        fields = ", ".join(f"f{i}: 'VARCHAR'" for i in range(len(self.header.names)))
        picked = ", ".join(f"f{p} AS c{i}" for i, p in enumerate(self.header.positions.values()))
        dialect = self.dialect
        compression = "gzip" if dialect.compressed else "none"
        # DuckDB overlooks extra fields that are null, so none may be.
        return connection.sql(
            f"SELECT {picked} FROM read_csv({file_literal(dialect.source.path)}, "
            f"columns = {{{fields}}}, auto_detect = false, header = false, strict_mode = true, "
            f"skip = {self.header.start}, delim = {literal(dialect.separator)}, quote = '\"', "
            f"escape = {literal(dialect.escape or chr(34))}, nullstr = chr(1), "
            f"compression = '{compression}', hive_partitioning = false)"
        )


def find_layout(dialect: Dialect, request: Request) -> TextLayout:
    """Find a text file's header from its first records."""
    with closing(dialect.records()) as records:
        head = list(islice(records, size_limits.HEAD_ROWS))
    header = _grid(dialect).header(head, request)
    return TextLayout(dialect, header, [row for _, row in head[header.start :]])


def read_delimited(source: InputFile, request: Request) -> RawTable:
    """The columns of a text file."""
    return in_dialect(source, request, lambda dialect: _read(dialect, request))


def in_dialect(source: InputFile, request: Request, read: Callable[[Dialect], _Read]) -> _Read:
    """What `read` makes of a text file, with a note where its encoding was guessed."""
    request.refuse(source, "a text file", "sheet")
    dialect = find_dialect(source, request)
    if dialect.is_utf8 or request.encoding:
        return read(dialect)
    said = f"The text was read as {dialect.encoding}."
    note = Note(
        "encoding", said, " If letters look wrong, give ", Setting("encoding"), ".", shared=said
    )
    hint = Message(" ", note)
    try:
        table: _Read = read(dialect)
    except NoHeaderError as error:
        raise InputError(error.message, hint) from None
    return replace(table, notes=(note, *table.notes), encoding_note=hint)


def _read(dialect: Dialect, request: Request) -> RawTable:
    large = dialect.source.path.stat().st_size >= LARGE_BYTES
    if large and not (request.rest or request.transpose or request.with_unused):
        table = _read_regular(find_layout(dialect, request), request)
        if table is not None:
            return table
    with closing(dialect.records()) as records:
        return _grid(dialect).read(records, request)


def _grid(dialect: Dialect) -> RowReader:
    return RowReader(dialect.source.name, "line", " " if dialect.spaced else dialect.separator)


def _read_regular(layout: TextLayout, request: Request) -> RawTable | None:
    """Read a file with one full record on each line. None if it is not such a file."""
    import duckdb

    header = layout.header
    if not layout.suits_duckdb or len(header.positions) > _MOST_COLUMNS:
        return None
    marks = _numeric_marks(layout, request)
    with connect() as connection:
        try:
            columns = _fetch_cells(connection, layout, marks)
        except duckdb.Error:
            return None
    if columns is None or count_lines(layout.dialect) != header.start + len(columns[0]):
        return None
    grid = layout.grid
    return RawTable(
        dict(zip(header.positions, columns, strict=True)),
        lambda row: grid.place(header.start + row + 1),
        header.notes,
        grid.separator,
    )


def _numeric_marks(layout: TextLayout, request: Request) -> dict[str, str | None]:
    """The columns that are numbers, with the decimal mark if it is known from the first rows."""
    marks = {}
    for name, position in layout.header.positions.items():
        texts = [row[position] for row in layout.body if row]
        shown = shown_mark(joined_texts(texts), request.na)
        measured = shown and all(numerals.marks(t) or gap_reason(t, request.na) for t in texts)
        if name in request.numeric or (measured and name not in request.labels):
            marks[name] = request.decimal or shown
    return marks


def _fetch_cells(
    connection: "DuckDBPyConnection", layout: TextLayout, marks: dict[str, str | None]
) -> list[RawColumn] | None:
    """Convert the plain numbers of numeric columns in SQL. None if some row needs a closer look."""
    relation, names = layout.relation(connection), list(layout.header.positions)
    parts = [suspect_row_sql(relation)]
    for column, name in zip(relation.columns, names, strict=True):
        if name in marks:
            plain = f"regexp_full_match({column}, {literal(numerals.plain(marks[name], '{1,15}'))})"
            parts.append(f"CASE WHEN {plain} THEN replace({column}, ',', '.')::DOUBLE END")
            parts.append(f"CASE WHEN NOT {plain} THEN {column} END")
        else:
            parts.append(column)
    selected = relation.select(", ".join(f"{part} AS p{i}" for i, part in enumerate(parts)))
    arrays = iter(fetch(connection, selected))
    if next(arrays).any():
        return None
    columns = []
    for name in names:
        first = next(arrays)
        if name in marks:
            rows = np.flatnonzero(np.ma.getmaskarray(first))
            texts = fetched_texts(next(arrays)[rows])
            columns.append(RawColumn(texts, np.ma.filled(first, 0), rows, mark=marks[name]))
        else:
            columns.append(RawColumn(fetched_texts(first)))
    return columns


def suspect_row_sql(relation: "DuckDBPyRelation") -> str:
    """SQL for whether a row of `TextLayout.relation` may be blank or misread."""
    row = f"concat({', '.join(relation.columns)})"
    # DuckDB takes a quote after two spaces for part of the value.
    return f"trim({row}, ' \t') = '' OR contains({row}, '  \"')"


def count_lines(dialect: Dialect) -> int:
    """The number of lines, without the empty ones at the end."""
    count = trailing = 0
    with opened(dialect.source, dialect.compressed) as file:
        while block := file.read(2**22):
            count += block.count(b"\n")
            filled = len(block.rstrip(b"\r\n"))
            trailing = block.count(b"\n", filled) + (0 if filled else trailing)
    return count - trailing + 1
