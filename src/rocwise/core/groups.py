"""Rows split by a column of labels."""

from collections.abc import Iterator

from ..kernels.arrays import Bools
from .columns import Column
from .errors import InputError
from .labels import label_text
from .rows import Rows

MOST_GROUPS = 200


def groups(by: Column, rows: Rows) -> Iterator[tuple[str, Bools]]:
    """Each group's name, and which of the kept `rows` are in it."""
    codes, labels = by.levels()
    check_group_count(str(by), len(labels))
    kept = rows.take(codes)
    for code, label in enumerate(labels):
        yield label_text(label), kept == code


def name_in_group(name: str, group: str) -> str:
    """A score's name within one group, so that results made from it say whose they are."""
    return f"{name} ({group})"


def check_group_count(name: str, count: int) -> None:
    """Raise where a column has too many values to be a grouping."""
    if count > MOST_GROUPS:
        raise InputError(
            f"{name} has {count:,} different values, and the limit is {MOST_GROUPS} groups. "
            "Give a column of categories."
        )
