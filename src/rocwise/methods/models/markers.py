"""A caller's markers as the terms of a regression, coded alike in any data."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...core.columns import Column
from ...core.errors import InputError, listing, plural
from ...core.labels import label_text
from ...core.messages import Given
from ...core.rows import Rows
from ...core.variables import category_names, holds_categories
from ...kernels.arrays import Bools, Floats


@dataclass(frozen=True)
class CodedMarker:
    """How one marker enters a model: as it is, as its base-2 logarithm, or as categories.

    Attributes:
        categories: The first is the reference, and each of the others has a term.
        stand_ins: The value that each result such as "<0.01" was given in the fit.
    """

    name: str
    logged: bool = False
    categories: tuple[str, ...] = ()
    stand_ins: Mapping[str, float] = field(default_factory=dict)

    @classmethod
    def of(cls, given: Column, rows: Rows, *, logged: bool, categorical: bool) -> "CodedMarker":
        """The coding that suits the kept rows of a named column."""
        if not (categorical or holds_categories(given)):
            stand_ins = {text: _stand_in(x, text) for x, text in given.limits.items()}
            return cls(str(given.name), logged, stand_ins=stand_ins)
        if logged:
            raise InputError(
                f"{given} holds categories, which have no logarithm. Leave it out of ",
                Given("log"),
                ".",
            )
        return cls(str(given.name), categories=category_names(given, rows)[1])

    @property
    def terms(self) -> list[str]:
        """The names of its columns in the design."""
        if self.categories:
            return [f"{self.name}: {category}" for category in self.categories[1:]]
        return [f"log2({self.name})" if self.logged else self.name]

    def step(self, spread: float) -> float:
        """The rise for which to show its odds ratio, given its SD: 1, or a power of ten near that.

        For a rise of 1, a troponin of about 0.01 would have an odds ratio of a hundred digits.
        """
        if self.categories or self.logged or 0.5 <= spread < 100:
            return 1
        return float(f"1e{math.floor(math.log10(spread))}")

    def per(self, step: float, unit: str | None) -> str:
        """What its odds ratios are of."""
        if self.categories:
            return f"against {self.categories[0]}"
        if self.logged:
            return "per doubling"
        if step == 1 and unit is None:
            return "per unit"
        return f"per {step:,.15g} {unit or 'units'}"

    def coded(self, given: Column, kept: Bools | None = None) -> Floats:
        """Its terms (terms × rows), of all rows or the `kept` ones. NaN where it is missing."""
        chosen = slice(None) if kept is None else kept
        if self.categories:
            codes, labels = given.levels()
            codes, names = codes[chosen], [label_text(label) for label in labels]
            if new := [
                names[x] for x in np.unique(codes) if x >= 0 and names[x] not in self.categories
            ]:
                raise InputError(
                    f"{given} holds {new[0]!r}, but the model was fitted to "
                    f"{listing(map(repr, self.categories))} alone. Leave such rows out."
                )
            table = [[*(name == x for name in names), np.nan] for x in self.categories[1:]]
            return np.array(table, float).reshape(-1, len(names) + 1)[:, codes]
        values = replace(given, limits={}).numbers()[chosen]
        for limit, text in given.limits.items():
            values[values == limit] = _stand_in(limit, text)
        if np.isinf(values).any():
            raise InputError(f"{given} holds an infinite value. Give finite numbers.")
        if self.logged and (count := int(np.sum(values <= 0))):
            raise InputError(
                f"{given} has {plural(count, 'value')} of 0 or less, with no logarithm. Leave it "
                "out of ",
                Given("log"),
                ".",
            )
        return (np.log2(values) if self.logged else values)[None]


def _stand_in(limit: float, text: str) -> float:
    """Half a lower limit that is above 0, and any other limit itself."""
    bound = float(f"{limit:.15g}")
    return bound / 2 if text.startswith("<") and bound > 0 else bound


def design_of(
    markers: Sequence[CodedMarker], columns: Mapping[str, Column], kept: Bools | None = None
) -> Floats:
    """All the markers' terms (terms × rows), without the intercept."""
    return np.concatenate([marker.coded(columns[marker.name], kept) for marker in markers])


def check_design(markers: Sequence[CodedMarker], design: Floats) -> None:
    """Raise unless every term varies, and none follows from the others."""
    owners = [marker.name for marker in markers for _ in marker.terms]
    varying = {name for name, term in zip(owners, design, strict=True) if term.min() < term.max()}
    if constant := [marker.name for marker in markers if marker.name not in varying]:
        raise InputError(
            f"The marker {constant[0]!r} has one value in all the rows that are used. Leave it out."
        )
    if design.shape[1] <= len(design):
        raise InputError(
            f"{plural(design.shape[1], 'row')} cannot fit {plural(len(design), 'term')} and an "
            "intercept. Give fewer markers."
        )
    centred = design - design.mean(axis=1, keepdims=True)
    centred /= np.abs(centred).max(axis=1, keepdims=True)
    own = np.abs(np.diag(np.linalg.qr(centred.T, "r"))) / np.linalg.norm(centred, axis=1)
    if own.min() < 1e-5:
        raise InputError(
            f"The marker {owners[int(np.argmax(own < 1e-5))]!r} follows from those before it, as a "
            "copy or a sum does, so it has no effect of its own. Leave it out."
        )
