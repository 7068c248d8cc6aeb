"""Subjects who were tested in several folds, where the caller has named no repeats."""

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np

from ...core.columns import column, column_names
from ...core.errors import InputError
from ...core.messages import Message, Setting
from ...core.sample import Sample
from ...kernels.arrays import Ints

_ID = re.compile(r"(\b|_)(p?id|subject|patient|participant|sample|row|index|mrn)(\b|_)|id$", re.I)
_MOST_COLUMNS, _FEWEST_SUBJECTS = 100, 10


def refuse_recurring_subjects(sample: Sample, fold: Ints, data: Any, used: Collection[Any]) -> None:
    """Raise if another column of `data` shows that subjects were tested more than once.

    Its values each have one class and recur in other folds: nearly all equally often, or at most
    once in a fold. If few recur, it must also be named like an id.
    """
    others = dict(_other_columns(sample, data, used))
    for name, column_codes in sorted(others.items(), key=lambda item: not _ID.search(item[0])):
        known = column_codes >= 0
        codes = column_codes[known]
        sizes, cases = np.bincount(codes), np.bincount(codes, sample.positive[known])
        one_class, sizes = np.all((cases == 0) | (cases == sizes)), sizes[sizes > 0]
        if not (one_class and _FEWEST_SUBJECTS <= (subjects := len(sizes)) < len(codes)):
            continue
        in_folds, usual = _n_pairs(codes, fold[known]), np.bincount(sizes).argmax()
        regular = usual > 1 and np.mean(sizes == usual) >= 0.8
        scattered = in_folds == len(codes) and (len(codes) >= 1.5 * subjects or _ID.search(name))
        if in_folds > subjects and (regular or scattered):
            raise InputError(
                f"The {subjects:,} values of {name!r} recur in {len(codes):,} rows, so the same "
                "subjects were tested more than once, and may not count as new ones. Name the ",
                _remedy(name, codes, {other: x[known] for other, x in others.items()}),
                ". If those values are no subjects, leave their column out of the data.",
            )


def _remedy(name: str, subject: Ints, others: Mapping[str, Ints]) -> Message:
    """The column in each of whose values a subject has one row, or else the subjects' own."""
    most = np.bincount(subject).max()
    for other, codes in others.items():
        if (
            codes.min() >= 0
            and len(np.unique(codes)) == most
            and _n_pairs(subject, codes) == len(subject)
        ):
            return Message("repeats: ", Setting("repeat", other))
    return Message("subjects: ", Setting("cluster", name))


def _other_columns(sample: Sample, data: Any, used: Collection[Any]) -> Iterator[tuple[str, Ints]]:
    """The kept rows' codes in each column, with -1 for a gap."""
    unused: Mapping[str, Any] = getattr(data, "unused", {}) if isinstance(data, Mapping) else {}
    names = [(name, data) for name in column_names(data) if name not in used]
    for name, table in islice([*names, *((name, unused) for name in unused)], _MOST_COLUMNS):
        with suppress(InputError):  # a column of lists, say
            found = column(name, "column", table)
            if len(found.values) == len(sample.rows.origin.truth):
                yield str(name), sample.rows.take(found.levels()[0])


def _n_pairs(first: Ints, second: Ints) -> int:
    return len(np.unique(first * (second.max() + 1) + second))
