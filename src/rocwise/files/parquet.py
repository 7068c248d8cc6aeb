"""Parquet files, whose numbers keep their types."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rocwise.core.errors import InputError
from rocwise.engines.database import connect, fetch, fetched_texts
from rocwise.engines.sql import file_literal

from .header import locate
from .paths import InputFile
from .raw_table import RawColumn, RawTable
from .request import Request

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection, DuckDBPyRelation

_INTEGERS = {
    sign + size for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint")
}
_KEPT_TYPES = {"boolean", "float", "double", *_INTEGERS}


def read_parquet(source: InputFile, request: Request) -> RawTable:
    """The columns of a Parquet file."""
    request.refuse(source, "a Parquet file", "sheet", "encoding", "transpose")
    with connect() as connection, parquet_errors(source):
        positions, notes = locate(column_names(connection, source), request, source.name)
        arrays = fetch(connection, relation(connection, source, list(positions.values())))
    columns = dict(zip(positions, map(_cells, arrays), strict=True))
    return RawTable(columns, lambda row: f"row {row + 1} of {source.name}", notes)


@contextmanager
def parquet_errors(source: InputFile) -> Iterator[None]:
    """Blame the file for whatever DuckDB fails at."""
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        cause = str(error).splitlines()[0]
        raise InputError(f"{source.name} cannot be read as Parquet: {cause}") from None


def count_rows(source: InputFile) -> int:
    """The number of rows, which the file states."""
    with connect() as connection, parquet_errors(source):
        query = f"SELECT num_rows FROM parquet_file_metadata({file_literal(source.path)})"
        return int(connection.sql(query).fetchall()[0][0])


def column_names(connection: "DuckDBPyConnection", source: InputFile) -> list[str]:
    """The names as the file has them: DuckDB's own are changed where they differ only by case."""
    query = f"SELECT name, num_children FROM parquet_schema({file_literal(source.path)})"
    nodes = iter(connection.sql(query).fetchall())
    return [_name(nodes) for _ in range(next(nodes)[1] or 0)]


def _name(nodes: Iterator[tuple[Any, ...]]) -> str:
    """The next node's name, passing over the nodes within it."""
    name, n_children = next(nodes)
    remaining = n_children or 0
    while remaining:
        remaining += (next(nodes)[1] or 0) - 1
    return str(name)


def relation(
    connection: "DuckDBPyConnection", source: InputFile, positions: list[int]
) -> "DuckDBPyRelation":
    """The columns at these positions, named c0, c1, ... What is not a number or flag is text."""
    file = connection.sql(
        f"FROM read_parquet({file_literal(source.path)}, hive_partitioning = false)"
    )
    casts = ["" if kind.id in _KEPT_TYPES else "::VARCHAR" for kind in file.types]
    return file.select(", ".join(f"#{p + 1}{casts[p]} AS c{i}" for i, p in enumerate(positions)))


def _cells(values: NDArray[Any]) -> RawColumn:
    if values.dtype == object:
        return RawColumn(fetched_texts(values))
    nulls = np.flatnonzero(np.ma.getmaskarray(values))
    return RawColumn([""] * len(nulls), np.ma.filled(values, 0), nulls, typed=True)
