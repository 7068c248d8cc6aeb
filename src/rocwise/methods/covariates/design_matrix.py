"""A caller's covariates, as strata or as the columns of a regression."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import combinations
from numbers import Real
from typing import Any

import numpy as np

from ...core.caching import Record, cached
from ...core.columns import Column, column, column_names
from ...core.errors import InputError, listing
from ...core.labels import label_text
from ...core.matrices import columns_of
from ...core.rows import Rows
from ...kernels.arrays import Array, Floats, Ints

Term = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Covariate(Record):
    """One covariate in the kept rows: numbers, or each row's place in `labels`."""

    name: str
    values: Array
    labels: tuple[Any, ...] | None = None

    @classmethod
    def of(cls, name: str, given: Column, rows: Rows, as_categories: bool) -> "Covariate":
        """Text, categories and a column of two values are categories. Others are numbers."""
        if not (as_categories or given.categorical or _is_text(given)):
            if given.values.dtype.kind in "mM":
                raise InputError(f"{given} holds dates or times. Give a number, such as days.")
            numbers = rows.take(given.numbers())
            if np.isinf(numbers).any():
                raise InputError(f"{given} holds an infinite value. Give finite numbers.")
            if np.any((numbers > numbers.min()) & (numbers < numbers.max())):
                return cls(name, numbers)
        codes, labels = given.levels()
        return cls(name, codes, tuple(labels)).where(rows.kept)

    def where(self, keep: Array | None) -> "Covariate":
        """The rows marked in `keep`, without the categories that none of them has."""
        values = self.values if keep is None else self.values[keep]
        if self.labels is None:
            return replace(self, values=values)
        present, codes = np.unique(values, return_inverse=True)
        return replace(self, values=codes, labels=tuple(self.labels[code] for code in present))

    @property
    def width(self) -> int:
        """The number of its columns in the design matrix."""
        return 1 if self.labels is None else len(self.labels) - 1

    def columns(self, values: Array) -> Floats:
        """Standardized numbers, or an indicator of each category but the first."""
        if self.labels is not None:
            return np.equal.outer(values, np.arange(1, len(self.labels))).astype(float)
        found: Floats = (values[:, None] - self.values.mean()) / (self.values.std() or 1)
        return found

    def coded(self, value: Any) -> float:
        """A stated value as it stands in `values`."""
        if self.labels is None:
            if isinstance(value, Real) and math.isfinite(value):
                return float(value)
            raise InputError(
                f"at has {value!r} for {self.name!r}. Give a finite number.", argument="at"
            )
        if value not in self.labels:
            choices = listing(map(repr, self.labels), "or")
            raise InputError(
                f"at has {value!r} for {self.name!r}. Choose {choices}.", argument="at"
            )
        return self.labels.index(value)


@dataclass(frozen=True, eq=False)
class ModelTerms(Record):
    """The covariates by name, and the terms of the regression: each a product of covariates."""

    covariates: Mapping[str, Covariate]
    terms: Sequence[Term]

    def __str__(self) -> str:
        return listing((" × ".join(term) for term in self.terms), most=20)

    def where(self, keep: Array) -> "ModelTerms":
        """The rows marked in `keep`."""
        return replace(self, covariates={k: c.where(keep) for k, c in self.covariates.items()})

    @cached
    def pattern(self) -> Ints:
        """Each row's combination of values, numbered in their order."""
        codes = (np.unique(c.values, return_inverse=True)[1] for c in self.covariates.values())
        return reduce(lambda a, b: np.unique(a * (b.max() + 1) + b, return_inverse=True)[1], codes)

    def stratum_name(self, row: int) -> str:
        """The categories of one row, as text."""
        own = (c.labels[c.values[row]] for c in self.covariates.values() if c.labels)
        return ", ".join(map(label_text, own))

    @property
    def width(self) -> int:
        """The number of the regression's coefficients."""
        return 1 + sum(math.prod(self.covariates[x].width for x in term) for term in self.terms)

    @cached
    def matrix(self) -> Floats:
        """The regression's design, with its intercept (rows × coefficients)."""
        return self._design({name: each.values for name, each in self.covariates.items()})

    def row(self, at: Mapping[str, Any]) -> Floats:
        """The design's row for one value of each covariate."""
        coded = {name: np.array([c.coded(at[name])]) for name, c in self.covariates.items()}
        return self._design(coded).ravel()

    def _design(self, values: Mapping[str, Array]) -> Floats:
        blocks = {name: self.covariates[name].columns(each) for name, each in values.items()}
        products = [reduce(_products, (blocks[name] for name in term)) for term in self.terms]
        return np.column_stack([np.ones(len(products[0])), *products])


def read_covariates(covariates: Any, data: Any) -> tuple[dict[str, Column], list[Term]]:
    """The covariates' columns by name, and the terms. An interaction brings its lower terms."""
    if isinstance(covariates, str):
        covariates = [covariates]
    if hasattr(covariates, "columns"):
        data, covariates = covariates, column_names(covariates)
    elif isinstance(covariates, Mapping):
        own = {str(k): replace(column(v, "covariate", data), name=k) for k, v in covariates.items()}
        return _not_empty(own), [(name,) for name in own]
    elif data is None or not _are_names(covariates):
        found = columns_of(covariates, "covariate", data)
        numbered = [f"covariate {place}" for place in range(1, len(found) + 1)]
        names = [found[0].name or "covariate"] if len(found) == 1 else numbered
        return _not_empty(dict(zip(names, found, strict=True))), [(name,) for name in names]
    known = column_names(data)
    asked = [(x,) if x in known else tuple(dict.fromkeys(x.split(":"))) for x in covariates]
    own = {str(x): column(x, "covariate", data) for term in asked for x in term}
    terms = {frozenset(t): tuple(map(str, t)) for term in asked for t in _lower_terms(term)}
    return _not_empty(own), sorted(terms.values(), key=len)


def stated_points(at: Any, names: Collection[str]) -> list[dict[str, Any]]:
    """Each point of `at`, with a value of every covariate. A single value serves all points."""
    if not isinstance(at, Mapping) or set(at) != set(names):
        raise InputError(
            f"at needs values for {listing(map(repr, names))}, and for nothing else.", argument="at"
        )
    values = {name: np.ravel(np.asarray(at[name], object)).tolist() for name in names}
    lengths = {len(each) for each in values.values()}
    if 0 in lengths or len(lengths - {1}) > 1:
        raise InputError(
            "at has lists of different lengths. Give each one value, or as many.", argument="at"
        )
    return [{k: v[i % len(v)] for k, v in values.items()} for i in range(max(lengths))]


def _not_empty(columns: dict[str, Column]) -> dict[str, Column]:
    if not columns:
        raise InputError(
            "covariates is empty. Give at least one, or use rw.roc.", argument="covariates"
        )
    return columns


def _are_names(given: Any) -> bool:
    return isinstance(given, list | tuple) and all(isinstance(name, str) for name in given)


def _is_text(given: Column) -> bool:
    """True if it holds text alone. Text among numbers is more likely a slip, and raises later."""
    present = given.present()
    if present.dtype != object:
        return present.dtype.kind in "UST"
    return all(isinstance(value, str) for value in present.tolist())


def _lower_terms(term: Term) -> Iterable[Term]:
    return (part for size in range(len(term)) for part in combinations(term, size + 1))


def _products(first: Floats, second: Floats) -> Floats:
    return (first[:, :, None] * second[:, None, :]).reshape(len(first), -1)
