"""Several named columns, each of numbers or of categories."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from ..kernels.arrays import Ints
from .columns import Column
from .errors import InputError, listing
from .labels import label_text
from .matrices import columns_of
from .messages import Given
from .rows import Rows

MOST_CATEGORIES = 30


def named_columns(given: Any, role: str, data: Any = None) -> dict[str, Column]:
    """The columns of a frame, a mapping, a matrix or a list of names. Each gets a name."""
    found = [] if isinstance(given, list | tuple) and not given else columns_of(given, role, data)
    if not found:
        raise InputError(f"No {role} was given. Give at least one.", argument=role)
    names = [each.name or f"{role} {place}" for place, each in enumerate(found, 1)]
    return {name: replace(each, name=name) for name, each in zip(names, found, strict=True)}


def chosen_names(argument: str, given: str | Iterable[Any], names: Collection[str]) -> set[str]:
    """The names that an argument picks. It must give no others."""
    chosen = (
        [*map(str, given)] if np.iterable(given) and not isinstance(given, str) else [str(given)]
    )
    if unknown := [name for name in chosen if name not in names]:
        choices = listing(map(repr, names), "or")
        raise InputError(Given(argument, unknown[0]), f" is not among {choices}. Give one of them.")
    return set(chosen)


def holds_categories(given: Column) -> bool:
    """Whether its type says so, or it is all text. Text among numbers is more likely a slip."""
    present = given.present()
    if present.dtype.kind in "mM":
        raise InputError(f"{given} holds dates or times. Give a number, such as days.")
    if given.categorical or given.categories is not None or present.dtype.kind in "UST":
        return True
    return present.dtype == object and all(isinstance(x, str) for x in present.tolist())


def category_names(given: Column, rows: Rows) -> tuple[Ints, tuple[str, ...]]:
    """Each kept row's place among the categories that kept rows have, or -1; and their names."""
    codes, labels = given.levels()
    codes = rows.take(codes)
    present = np.unique(codes[codes >= 0])
    if len(present) > MOST_CATEGORIES:
        raise InputError(
            f"{given} has {len(present):,} different labels, and the limit is {MOST_CATEGORIES} "
            "categories. Merge some, or leave it out."
        )
    names = tuple(label_text(labels[code]) for code in present)
    return np.where(codes < 0, -1, np.searchsorted(present, codes)), names
