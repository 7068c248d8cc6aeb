"""The rows of a reader study, checked to be fully crossed and lined up by case."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, product
from typing import Any

import numpy as np

from ...core.caching import Record
from ...core.columns import Column, column
from ...core.errors import InputError, listing, plural
from ...core.labels import label_text
from ...core.messages import Given, Message, Setting
from ...core.rows import Rows, select_rows
from ...core.sample import Sample
from ...kernels.arrays import Ints

_MOST_GAPS_NAMED = 4


@dataclass(frozen=True, eq=False)
class Readings(Record):
    """Each reader's scores in each modality.

    Attributes:
        samples: By modality, then reader, all with the same cases in the same order.
        rows: The account of the caller's rows.
        has_algorithm: Whether the first modality is an algorithm, repeated for each reader.
    """

    modalities: tuple[str, ...]
    readers: tuple[str, ...]
    samples: tuple[tuple[Sample, ...], ...]
    rows: Rows
    has_algorithm: bool = False

    @property
    def cases(self) -> Sample:
        """One reading, for what all share: the classes, their labels and the direction."""
        return self.samples[0][0]


@dataclass(frozen=True, eq=False)
class _Factor:
    """A column of labels on the kept rows."""

    role: str
    codes: Ints
    labels: Sequence[Any]

    @classmethod
    def of(cls, given: Column, rows: Rows) -> "_Factor":
        codes, labels = given.levels()
        used, codes = np.unique(rows.take(codes), return_inverse=True)
        return cls(given.role, codes, [labels[code] for code in used])

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(map(label_text, self.labels))

    def named(self, code: int) -> str:
        return f"{self.role} {self.labels[code]!r}"

    def place(self, argument: str, label: Any) -> int:
        if label not in self.labels:
            raise InputError(
                Given(argument, label),
                f" is no {self.role} here. Give one of {listing(map(repr, self.labels), 'or')}.",
            )
        return self.labels.index(label)


def line_up(
    whole: Sample,
    reader: Column,
    case: Column,
    modality: Column | None,
    algorithm: Any,
    reference: Any,
) -> Readings:
    """Split a sample of all rows into readings. The `reference` modality comes last."""
    given = [reader, case] if modality is None else [modality, reader, case]
    factors = [_Factor.of(each, whole.rows) for each in given]
    *_, readers, cases = factors
    grid = _grid(factors).reshape(-1, len(readers.labels), len(cases.labels))
    samples = _samples(whole, grid, cases)
    if algorithm is not None:
        return _against_panel(samples[0], readers, readers.place("algorithm", algorithm), whole)
    if modality is None:
        return Readings(("readers",), readers.names, tuple(samples), whole.rows)
    last = None if reference is None else factors[0].place("reference", reference)
    order = sorted(range(len(samples)), key=lambda place: place == last)
    names = tuple(factors[0].names[place] for place in order)
    return Readings(names, readers.names, tuple(samples[place] for place in order), whole.rows)


def _against_panel(
    samples: Sequence[Sample], readers: _Factor, place: int, whole: Sample
) -> Readings:
    """Two modalities, with the algorithm's scores for every reader in the first.

    The analysis of those is that of the readers' differences from the algorithm (Hillis 2018).
    """
    name, panel = readers.names[place], [i for i in range(len(samples)) if i != place]
    if not panel:
        raise InputError(f"{name!r} is the only reader. Add the rows of the panel's readers.")
    return Readings(
        (name, "panel" if name == "readers" else "readers"),
        tuple(readers.names[i] for i in panel),
        ((samples[place],) * len(panel), tuple(samples[i] for i in panel)),
        whole.rows,
        has_algorithm=True,
    )


def _grid(factors: Sequence[_Factor]) -> Ints:
    """The rows in the order of the factors, if every combination has exactly one."""
    order = np.lexsort([factor.codes for factor in reversed(factors)])
    codes = np.array([factor.codes[order] for factor in factors])
    if len(repeats := np.flatnonzero(~np.diff(codes).any(axis=0))):
        first = listing(
            f.named(code) for f, code in zip(factors, codes[:, repeats[0]], strict=True)
        )
        hint = Message(", or say which column tells them apart: ", Setting("modality"))
        raise InputError(
            f"{plural(len(repeats), 'row repeats', 'rows repeat')} a reading, the first that of "
            f"{first}. Keep one row for each",
            "." if len(factors) > 2 else hint,
        )
    if lacking := np.prod([len(f.labels) for f in factors], dtype=object) - len(order):
        gaps = list(islice(_gaps(factors), _MOST_GAPS_NAMED + 1))
        more = "; and others" if len(gaps) > _MOST_GAPS_NAMED else ""
        raise InputError(
            f"The design has {plural(lacking, 'gap')}: {'; '.join(gaps[:_MOST_GAPS_NAMED])}{more}. "
            "Every reader must score every case in every modality. Fill the gaps, or leave out "
            "those cases or readers whole."
        )
    return order


def _gaps(factors: Sequence[_Factor]) -> Iterator[str]:
    *outer, cases = factors
    for codes in product(*(range(len(factor.labels)) for factor in outer)):
        pairs = list(zip(outer, codes, strict=True))
        own = np.all([factor.codes == code for factor, code in pairs], axis=0)
        absent = np.setdiff1d(np.arange(len(cases.labels)), cases.codes[own])
        if len(absent):
            who = " in ".join(factor.named(code) for factor, code in reversed(pairs))
            which = listing((repr(cases.labels[code]) for code in absent), most=5)
            yield f"{who} lacks {'case' if len(absent) == 1 else 'cases'} {which}"


def _samples(whole: Sample, grid: Ints, cases: _Factor) -> list[tuple[Sample, ...]]:
    truths = whole.positive[grid]
    positive = truths[0, 0].copy()
    if len(mixed := np.flatnonzero((truths != positive).any(axis=(0, 1)))):
        named = listing(map(cases.named, mixed.tolist()), most=5)
        raise InputError(
            f"The truth differs between the rows of {named}. "
            "Give each case one truth, and a label that no other case has."
        )
    if min(positive.sum(), (~positive).sum()) < 2:
        raise InputError(
            f"There are {positive.sum():,} positive and {(~positive).sum():,} negative cases. "
            "A reader study needs at least 2 of each."
        )
    rows = select_rows([column(positive, "truth")], positive.view(np.int8))
    return [
        tuple(replace(whole, rows=rows, positive=positive, key=whole.key[own]) for own in modality)
        for modality in grid
    ]
