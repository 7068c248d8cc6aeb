"""Whether a command's rows are read into memory, or stay in DuckDB."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from ..core.errors import InputError
from ..files import Dataset
from ..files.dialect import is_gzipped
from ..files.formats import format_of
from ..files.paths import InputFile, sources
from ..files.reader import read_failures, read_files
from ..files.request import Request
from ..kernels.threads import thread_count
from .inputs import Scores
from .options import option

LARGE_TEXT_BYTES = 200_000_000
LARGE_PARQUET_ROWS = 20_000_000
BYTES_PER_THREAD = 250_000_000
_GZIP_RATIO = 4
_SIZE = re.compile(r"([0-9]{1,6}(?:\.[0-9]+)?) ?([MGT])(i?)B", re.IGNORECASE)


@dataclass
class Memory:
    """The option of the commands that take files of any size."""

    memory_limit: Annotated[
        str | None,
        option(
            "Keep the rows in DuckDB, and hold it to this, such as 1GB; the process can take half "
            "as much again. Large files stay there by default: none reads them into memory.",
            "File",
            "SIZE",
        ),
    ] = None

    @contextmanager
    def holding(self, scores: Scores, needs_rows: Mapping[str, Any]) -> Iterator[None]:
        """Let `scores.read` leave large files in DuckDB, until the enclosed work is done.

        Args:
            needs_rows: By what the user calls it, whether each option that needs rows was given.
        """
        layouts = {"--cases": scores.cases or scores.controls, "--model": scores.model or scores.id}
        every = {"--cluster": scores.design.cluster, **layouts, **needs_rows}
        obstacle, limit = (
            next((name for name, given in every.items() if given), None),
            self._bytes(),
        )
        if limit and obstacle:
            raise InputError(f"{obstacle} needs every row in memory. Leave out --memory-limit.")
        with ExitStack() as cleanup:

            def read(paths: Sequence[str], request: Request) -> Dataset:
                with read_failures():
                    files = sources(paths, cleanup)
                    if not (_suit_duckdb(files, limit) and (limit or _are_large(files))):
                        return read_files(files, request)
                return _read_large(files, request, limit, cleanup)

            if limit or not (obstacle or self.memory_limit):
                scores.source.reader = read
            yield

    def _bytes(self) -> int | None:
        if self.memory_limit is None or self.memory_limit.lower() == "none":
            return None
        if not (found := _SIZE.fullmatch(self.memory_limit)):
            raise InputError(
                f"--memory-limit is {self.memory_limit!r}. Give a size such as 500MB, or none."
            )
        unit = (1024 if found[3] else 1000) ** (2 + "MGT".index(found[2].upper()))
        if (size := int(float(found[1]) * unit)) < BYTES_PER_THREAD:
            least = f"{BYTES_PER_THREAD // 10**6}MB"
            raise InputError(f"--memory-limit is {self.memory_limit}. Give {least} or more.")
        return size


def _suit_duckdb(files: Sequence[InputFile], limit: int | None) -> bool:
    other = next((file for file in files if format_of(file) not in ("text", "Parquet")), None)
    if other and limit:
        raise InputError(
            f"--memory-limit applies to CSV and Parquet, and {other.name} is neither. Leave it out."
        )
    return other is None


def _are_large(files: Sequence[InputFile]) -> bool:
    """Whether the files would take gigabytes of memory."""
    share = 0.0
    for file in files:
        if format_of(file) == "Parquet":
            from ..files.parquet import count_rows

            share += count_rows(file) / LARGE_PARQUET_ROWS
        else:
            ratio = _GZIP_RATIO if is_gzipped(file) else 1
            share += ratio * file.path.stat().st_size / LARGE_TEXT_BYTES
        if share >= 1:
            return True
    return False


def _read_large(
    files: Sequence[InputFile], request: Request, limit: int | None, cleanup: ExitStack
) -> Dataset:
    import duckdb

    from ..engines.database import connect
    from ..engines.engine import translated_errors
    from ..files.large import read_large

    with translated_errors("DuckDB", (duckdb.Error,)):
        folder = Path(cleanup.enter_context(TemporaryDirectory(prefix="rocwise-")))
        threads = min(thread_count(), limit // BYTES_PER_THREAD) if limit else None
        connection = cleanup.enter_context(connect(folder, f"{limit}B" if limit else None, threads))
        return read_large(connection, files, request, folder)
