"""Limits on a file's size. Each lies above what studies bring; docs/files.md lists them."""

from rocwise.core.errors import InputError

FILES = 10_000
COLUMNS = 200_000
HEAD_ROWS = 200
FIELD_CHARACTERS = 10_000_000
WORKBOOK_BYTES = 1_000_000_000
SHEET_CELLS = 30_000_000
PAIRED_CELLS = 200_000_000


def check(count: int, limit: int, what: str, remedy: str) -> None:
    """Refuse a count past its limit. `what` has a `{}` where the count goes."""
    if count > limit:
        before, _, after = what.rpartition("{}")
        raise InputError(f"{before}{count:,}{after}, and the limit is {limit:,}. {remedy}")
