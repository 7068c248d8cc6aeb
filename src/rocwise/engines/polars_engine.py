"""Polars lazy frames."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import narwhals as nw
import polars as pl

from .engine import HASHES, Engine, Frame


class Polars(Engine):
    """Every query runs on the streaming engine."""

    name = "Polars"
    collect = "data.collect()"

    def columns(self) -> list[str]:
        return list(self.data.collect_schema())

    def renamed(self, places: Mapping[str, int]) -> Frame:
        return _wrapped(self.data.select(pl.nth(at).alias(name) for name, at in places.items()))

    def hashed(self, frame: Frame, columns: Sequence[str]) -> Frame:
        mixed = (pl.struct(columns).hash() % HASHES).cast(pl.Int64)
        return _wrapped(frame.to_native().with_columns(hash=mixed))

    def placed(self, frame: Frame, score: str, edges: Sequence[Any]) -> Frame:
        def search(scores: pl.Series) -> pl.Series:
            return (
                pl.Series(edges, dtype=scores.dtype).search_sorted(scores, "right").cast(pl.Int32)
            )

        # Declared elementwise, so that it streams.
        part = pl.col(score).map_batches(search, pl.Int32, is_elementwise=True)
        return _wrapped(frame.to_native().with_columns(part=part))

    def looked_up(self, frame: Frame, index: str, tables: Mapping[str, list[float]]) -> Frame:
        entries = {
            name: pl.col(index).replace_strict(range(len(table)), table, return_dtype=pl.Float64)
            for name, table in tables.items()
        }
        return _wrapped(frame.to_native().with_columns(**entries))

    def fetch(self, frame: Frame) -> Sequence[Sequence[Any]]:
        rows: list[tuple[Any, ...]] = frame.to_native().collect(engine="streaming").rows()
        return rows

    def failures(self) -> tuple[type[Exception], ...]:
        return (pl.exceptions.PolarsError,)

    def write(self, frame: Frame, by: str, folder: Path) -> None:
        target = pl.PartitionBy(folder, key=by)
        frame.to_native().sink_ipc(target, mkdir=True, maintain_order=False, engine="streaming")

    @contextmanager
    def reading(self, folder: Path) -> Iterator[Callable[[Sequence[Path]], Frame]]:
        yield lambda files: _wrapped(pl.scan_ipc(list(files), glob=False, hive_partitioning=False))


def _wrapped(frame: pl.LazyFrame) -> Frame:
    return nw.from_native(frame)
