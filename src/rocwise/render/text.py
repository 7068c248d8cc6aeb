"""A view as plain text."""

import unicodedata
from collections.abc import Iterator, Sequence
from itertools import compress, islice

from rich.cells import cell_len

from ..view.content import Table, View
from ..view.wording import heading, value_text

MOST_ROWS = 60


def to_text(view: View, *, notes: bool = True) -> str:
    """The view for a terminal."""
    blocks = list(_blocks(view))
    if notes and view.notes:
        blocks.append([f"Note: {literal(note)}" for note in view.notes])
    return "\n\n".join("\n".join(block) for block in blocks)


def literal(text: str) -> str:
    """Text with its control characters spelled out, so that a terminal does not obey them."""
    if text.isprintable():
        return text
    return "".join(ascii(c)[1:-1] if _is_control(c) else c for c in text)


def table_texts(table: Table, most: int = MOST_ROWS) -> tuple[list[str], list[list[str]], str]:
    """A table's headings, its first `most` rows as text, and a line on those that are cut.

    A column with nothing in it is left out.
    """
    rows = [[value_text(x, brief=True) for x in row] for row in islice(table.rows(), most)]
    cut = len(table.fields[0].values) - len(rows)
    used = [not rows or any(row[place] for row in rows) for place in range(len(table.fields))]
    headings, *rows = (list(compress(row, used)) for row in (map(heading, table.fields), *rows))
    return headings, rows, f"… and {cut:,} more rows" if cut else ""


def _is_control(character: str) -> bool:
    reorders = unicodedata.bidirectional(character) in ("LRO", "RLO", "LRE", "RLE", "LRI", "RLI")
    unwritable = character in "\ufffe\uffff"  # in XML
    return reorders or unwritable or unicodedata.category(character) in ("Cc", "Cs", "Zl", "Zp")


def _blocks(view: View) -> Iterator[list[str]]:
    head = [literal(line) for line in (view.title, view.lead) if line]
    yield head + _aligned([[f.label, value_text(f.value), f.detail] for f in view.facts])
    for table in view.tables:
        if table.shown:
            headings, rows, cut = table_texts(table)
            title = [literal(table.title)] if table.title else []
            beneath = [f"  {literal(line)}" for line in (cut, table.note) if line]
            yield title + _aligned([headings, *rows]) + beneath
    for part in view.inner().values():
        yield from _blocks(part)


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    cells = [[literal(cell) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]
    return [
        "".join(
            f"  {c}{' ' * (w - cell_len(c))}" for c, w in zip(row, widths, strict=True)
        ).rstrip()
        for row in cells
    ]
