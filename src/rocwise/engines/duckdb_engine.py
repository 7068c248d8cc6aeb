"""DuckDB relations."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb
import narwhals as nw

from .database import connect
from .engine import HASHES, Engine, Frame
from .sql import file_literal, number


class DuckDB(Engine):
    """The relation's connection scans the rows, and one with the same limits runs the ranges."""

    name = "DuckDB"
    collect = "data.pl() or data.df()"

    def renamed(self, places: Mapping[str, int]) -> Frame:
        def value(place: int) -> str:
            # Parquet's statistics leave NaN out, and DuckDB then concludes that isnan is false.
            # It draws no conclusion about nextafter(x, x), which is x.
            is_float = self.data.types[place].id in ("float", "double")
            return f"nextafter(#{place + 1}, #{place + 1})" if is_float else f"#{place + 1}"

        return _selected(self.data, [f'{value(at)} AS "{name}"' for name, at in places.items()])

    def hashed(self, frame: Frame, columns: Sequence[str]) -> Frame:
        listed = ", ".join(f'"{name}"' for name in columns)
        mixed = f"(hash(hash({listed})) % {HASHES})::BIGINT AS hash"
        return _selected(frame.to_native(), ["*", mixed])

    def placed(self, frame: Frame, score: str, edges: Sequence[Any]) -> Frame:
        return _selected(frame.to_native(), ["*", f"{_search(score, edges)} AS part"])

    def looked_up(self, frame: Frame, index: str, tables: Mapping[str, list[float]]) -> Frame:
        entries = [
            f"([{', '.join(map(number, table))}]::DOUBLE[])[{index} + 1] AS {name}"
            for name, table in tables.items()
        ]
        return _selected(frame.to_native(), ["*", *entries])

    def fetch(self, frame: Frame) -> Sequence[Sequence[Any]]:
        rows: list[tuple[Any, ...]] = frame.to_native().fetchall()
        return rows

    def failures(self) -> tuple[type[Exception], ...]:
        return (duckdb.Error,)

    def write(self, frame: Frame, by: str, folder: Path) -> None:
        frame.to_native().write_parquet(
            str(folder), partition_by=[by], write_partition_columns=True
        )

    @contextmanager
    def reading(self, folder: Path) -> Iterator[Callable[[Sequence[Path]], Frame]]:
        # A relation leads back to its connection only by creating a view in the user's database.
        limits = "count(*), current_setting('memory_limit'), current_setting('threads')"
        [(_, memory, threads)] = self.data.limit(0).aggregate(limits).fetchall()
        with connect(folder, memory, threads) as connection:

            def read(files: Sequence[Path]) -> Frame:
                names = ", ".join(map(file_literal, files))
                query = f"FROM read_parquet([{names}], hive_partitioning = false)"
                return _selected(connection.sql(query), ["*"])

            yield read


def _selected(relation: Any, expressions: Sequence[str]) -> Frame:
    frame: Frame = nw.from_native(relation.select(", ".join(expressions)))
    return frame


def _search(column: str, edges: Sequence[Any], passed: int = 0) -> str:
    """SQL for the number of the rising `edges` that a column has reached, by bisection."""
    if not edges:
        return str(passed)
    half = len(edges) // 2
    below = _search(column, edges[:half], passed)
    above = _search(column, edges[half + 1 :], passed + half + 1)
    return f"CASE WHEN {column} < {number(edges[half])} THEN {below} ELSE {above} END"
