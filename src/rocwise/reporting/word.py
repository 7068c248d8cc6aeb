"""A document as a Word file."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import docx
from docx.shared import Inches, Pt, RGBColor

from ..render.figures import pieces, save
from ..render.text import literal, table_texts
from ..view.charts import Picture
from ..view.content import Table, View
from ..view.wording import value_text
from .document import Block, Content, Document, Figure, Flow, Items, Listing, Text

_MOST_ROWS = 250
_PAGE = (6.0, 7.5)  # inches that a figure may fill
_WIDEST_PAIRED = 5.0  # inches of a panel that can still be read at half the width of the page


def write(document: Document, path: Path) -> None:
    """Write the file. It leaves out what works on a screen alone."""
    file = docx.Document()
    file.core_properties.title, file.core_properties.author = literal(document.title)[:255], ""
    file.core_properties.comments = ""
    for name in ("Normal", "Title", "Heading 1", "Heading 2", "Caption"):
        font = file.styles[name].font
        font.name, font.color.rgb = "Calibri", RGBColor(0, 0, 0)
    file.add_heading(literal(document.title), 0)
    if document.lead:
        file.add_paragraph(literal(document.lead))
    for section in document.sections:
        if not section.interactive:
            file.add_heading(literal(section.title), 1)
            for block in section.blocks:
                _add(file, block, document)
    # From memory, since an archive that fails on the disk raises again when it is discarded.
    packed = io.BytesIO()
    file.save(packed)
    path.write_bytes(packed.getvalue())


def _add(file: Any, block: Block, document: Document) -> None:
    match block:
        case Text(text, tag):
            paragraph = file.add_paragraph()
            if tag:
                paragraph.add_run(f"{tag}: ").bold = True
            paragraph.add_run(literal(text))
        case Items(title, _, numbered):
            file.add_heading(title, 2)
            for line in block.lines():
                file.add_paragraph(literal(line), "List" if numbered else "List Bullet")
        case Listing(title, text):
            file.add_heading(title, 2)
            font = file.add_paragraph().add_run("\n".join(map(literal, text.split("\n")))).font
            font.name, font.size = "Consolas", Pt(9)
        case Content(view):
            _add_view(file, view)
        case Flow():
            _add_table(file, block.table())
        case Figure(_, picture):
            _add_picture(file, picture)
            caption = f"Figure {document.number(block)}. {literal(picture.caption)}"
            file.add_paragraph(caption, "Caption")


def _add_picture(file: Any, picture: Picture) -> None:
    """Each piece as an image of its own, so that none is shrunk to fit the others on its page."""
    charts, free = pieces(picture), 0.0
    for chart in charts:
        image = io.BytesIO()
        width = save(chart, image, "png")
        paired = len(charts) > 1 and chart.margin is None and width < _WIDEST_PAIRED
        width = min(0.85 * width, 0.49 * _PAGE[0] if paired else _PAGE[0])
        if width > free:
            paragraph, free = file.add_paragraph(), _PAGE[0]
        free -= width
        shape = paragraph.add_run().add_picture(image, Inches(width))
        scale = min(1, Inches(_PAGE[1]) / shape.height)
        shape.width, shape.height = int(scale * shape.width), int(scale * shape.height)
    paragraph.paragraph_format.keep_with_next = True


def _add_view(file: Any, view: View) -> None:
    if view.title:
        file.add_heading(literal(view.title), 2)
    if view.lead:
        file.add_paragraph(literal(view.lead))
    if view.facts:
        _add_grid(
            file, [[f.label, value_text(f.value), f.detail] for f in view.facts], headed=False
        )
    for table in view.tables:
        if table.shown:
            _add_table(file, table)


def _add_table(file: Any, table: Table) -> None:
    headings, rows, cut = table_texts(table, _MOST_ROWS)
    if table.title:
        file.add_paragraph(literal(table.title), "Caption").paragraph_format.keep_with_next = True
    _add_grid(file, [headings, *rows], headed=True, after=cut)


def _add_grid(file: Any, rows: Sequence[Sequence[str]], *, headed: bool, after: str = "") -> None:
    grid = file.add_table(0, len(rows[0]), "Table Grid")
    lengths = [4 + max(map(len, column)) ** 0.8 for column in zip(*rows, strict=True)]
    widths = [Inches(_PAGE[0] * length / sum(lengths)) for length in lengths]
    for column, width in zip(grid.columns, widths, strict=True):
        column.width = width
    for place, row in enumerate(rows):
        for cell, text in zip(grid.add_row().cells, row, strict=True):
            run = cell.paragraphs[0].add_run(literal(text))
            run.bold, run.font.size = headed and not place, Pt(9)
    file.add_paragraph(after)
