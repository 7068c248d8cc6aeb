"""The figures, tables and sentences of a result."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from ..core.estimate import Estimate


class P(float):
    """A p-value, which prints as one."""


class Count(float):
    """A cell of a table, which prints whole, or to one decimal where it is weighted."""


class Exact(float):
    """A number that the user gave or that must be reproduced, which prints with all its digits."""


@dataclass(frozen=True)
class Fact:
    """One labelled value: an `Estimate`, number, `P`, `Exact`, text, bool or None.

    Attributes:
        key: Its name in JSON, which is the result's attribute where there is one.
        detail: Text shown beside it, such as "26/41".
    """

    key: str
    label: str
    value: Any
    detail: str = ""


@dataclass(frozen=True)
class Field:
    """One column of a table. Its values are a list or array of what a `Fact` may hold."""

    key: str
    label: str
    values: Any


@dataclass(frozen=True)
class Table:
    """Columns of one length. In JSON it is a list of rows under `key`.

    Attributes:
        key: None for a table that only rearranges other content for the eye.
        shown: False for one that is too long to read, and is there for JSON and frames.
    """

    key: str | None
    title: str
    fields: Sequence[Field]
    shown: bool = True

    @classmethod
    def of_rows(
        cls, key: str | None, title: str, labels: Mapping[str, str], rows: Iterable[Sequence[Any]]
    ) -> "Table":
        """A table from its rows, and its columns' labels by key."""
        columns = list(zip(*rows, strict=True)) or [()] * len(labels)
        pairs = zip(labels.items(), columns, strict=True)
        return cls(key, title, [Field(name, label, values) for (name, label), values in pairs])

    def rows(self) -> Iterator[tuple[Any, ...]]:
        """The rows, with Python's own types in place of NumPy's."""
        columns = (
            f.values.tolist() if hasattr(f.values, "tolist") else f.values for f in self.fields
        )
        return zip(*columns, strict=True)


@dataclass(frozen=True)
class Method:
    """A sentence for a paper's Methods section, on a method that was really used.

    Attributes:
        sources: The references that it cites, in full.
    """

    text: str
    sources: Sequence[str] = ()


@dataclass(frozen=True, kw_only=True)
class View:
    """All that a result says. Every text is plain, and renderers escape it.

    Attributes:
        lead: A line under the title, on the data and the design.
        parts: Results within this one, or several by name, shown after it and kept in JSON under
            their keys.
        data: Further content for JSON alone. It may nest lists, mappings, arrays and views.
        notes: What a reader must know, including the notes of the parts.
        summary: The finding in a plain sentence or two, fit for a Results section.
    """

    title: str
    lead: str = ""
    facts: Sequence[Fact] = ()
    tables: Sequence[Table] = ()
    parts: Mapping[str, "View | Mapping[str, View]"] = field(default_factory=dict)
    data: Mapping[str, Any] = field(default_factory=dict)
    notes: Sequence[str] = ()
    summary: str = ""
    methods: Sequence[Method] = ()

    @property
    def has_headline(self) -> bool:
        """Whether any of its facts is an estimate."""
        return any(isinstance(fact.value, Estimate) for fact in self.facts)

    def estimates(self, prefix: str = "") -> Iterator[tuple[str, Estimate]]:
        """The estimates among the facts, with those of the parts as "part.key".

        A view whose facts have none, such as that of several curves, gives those of its data and
        tables instead, each by its path: "groups.north.curves.marker.auc".
        """
        own = [(prefix + f.key, f.value) for f in self.facts if isinstance(f.value, Estimate)]
        parts = [x for key, part in self.inner().items() for x in part.estimates(f"{prefix}{key}.")]
        if not own:
            own = list(_within(self.data, prefix))
            listed = {id(estimate) for _, estimate in (*own, *parts)}
            tables = {table.key: table for table in self.tables if table.key}
            own += [x for x in _within(tables, prefix) if id(x[1]) not in listed]
        if not (own or parts):
            own = [x for table in self.tables for x in _within(table, prefix)]
        yield from (*own, *parts)

    def inner(self) -> dict[str, "View"]:
        """Each of the parts by its key, or by its name where several share a key."""
        views: dict[str, View] = {}
        for key, part in self.parts.items():
            for name, view in ({key: part} if isinstance(part, View) else part).items():
                views[f"{key}.{name}" if name in views else name] = view
        return views


def _within(content: Any, prefix: str) -> Iterator[tuple[str, Estimate]]:
    """The estimates in any content of a view. A table's rows are named by their first cells."""
    if isinstance(content, Estimate):
        yield prefix.removesuffix("."), content
    elif isinstance(content, View):
        yield from content.estimates(prefix)
    elif isinstance(content, Table):
        for row in content.rows():
            names = list(takewhile(lambda cell: isinstance(cell, str), row)) or row[:1]
            cells = {each.key: cell for each, cell in zip(content.fields, row, strict=True)}
            yield from _within(cells, prefix + "".join(f"{name}." for name in names))
    elif isinstance(content, Mapping | list | tuple):
        for key, item in content.items() if isinstance(content, Mapping) else enumerate(content):
            yield from _within(item, f"{prefix}{key}.")
