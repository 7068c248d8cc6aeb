"""The choice of the engine that holds a caller's data."""

from collections.abc import Mapping
from typing import Any, Protocol, runtime_checkable

from ..core.column_metadata import ColumnMetadata
from .engine import Engine


@runtime_checkable
class LazyDataset(Protocol):
    """A file that was read into an engine."""

    def _lazy_rows(self) -> tuple[Any, Mapping[str, ColumnMetadata]]:
        """Its lazy frame, the same object at each call, and each column's metadata by name."""


def engine_of(data: Any, metadata: Mapping[str, ColumnMetadata] = {}) -> Engine | None:
    """The engine that holds `data`, or None if it is no lazy frame. This loads no library."""
    if isinstance(data, LazyDataset):
        return engine_of(*data._lazy_rows())
    library, kind = type(data).__module__.partition(".")[0].lstrip("_"), type(data).__name__
    if (library, kind) == ("narwhals", "LazyFrame"):
        return engine_of(data.to_native(), metadata)
    if (library, kind) == ("duckdb", "DuckDBPyRelation"):
        from .duckdb_engine import DuckDB

        return DuckDB(data, metadata)
    if (library, kind) == ("polars", "LazyFrame"):
        from .polars_engine import Polars

        return Polars(data, metadata)
    if (library, kind) == ("pyspark", "DataFrame") and hasattr(data, "sparkSession"):
        from .spark_engine import Spark

        return Spark(data, metadata)
    return None
