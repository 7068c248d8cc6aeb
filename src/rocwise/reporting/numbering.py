"""The numbers of a document's tables and figures, which are the same in every format."""

from collections import Counter
from dataclasses import replace
from typing import NamedTuple

from ..render.markup import tables_of
from ..view.content import Table
from .document import Content, Document, Figure


class Numbered(NamedTuple):
    """A table with its number, such as "3" or "A1". One that is not shown has none."""

    number: str
    table: Table


class Numbering:
    """Tables and figures count from 1 in their order, and in the appendix from A1."""

    def __init__(self, document: Document) -> None:
        self._figures: dict[int, str] = {}
        self._tables: dict[int, list[Numbered]] = {}
        counts: Counter[tuple[str, bool]] = Counter()

        def number(kind: str, appendix: bool) -> str:
            counts[kind, appendix] += 1
            return f"{'A' * appendix}{counts[kind, appendix]}"

        for chapter in document.sections:
            for block in chapter.blocks:
                if isinstance(block, Figure):
                    self._figures[id(block)] = number("figure", chapter.appendix)
                elif isinstance(block, Content):
                    self._tables[id(block)] = [
                        Numbered(
                            number("table", chapter.appendix) if table.shown else "",
                            replace(table, title=table.title or chapter.title),
                        )
                        for table in tables_of(block.view)
                    ]

    def figure(self, block: Figure) -> str:
        """A figure's number."""
        return self._figures[id(block)]

    def tables(self, block: Content, *, hidden: bool = False) -> list[Numbered]:
        """A view's tables, with those that are for the workbook alone if `hidden`.

        Those shown carry the view's title and lead. Where none is, a document prints these itself.
        """
        return [each for each in self._tables[id(block)] if each.number or hidden]
