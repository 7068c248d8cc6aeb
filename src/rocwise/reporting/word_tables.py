"""A fitted table in Word's XML, with the three rules of a journal's table and a repeated header."""

from collections.abc import Sequence
from typing import Any
from xml.sax.saxutils import escape

from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from ..render.table_layout import PADDING, Grid

CELL_STYLE = "Table Text"
_LONGEST_UNBROKEN = 30  # lines of a table that is kept on one page


def table_element(grid: Grid, *, noted: bool) -> Any:
    """The table. One that is `noted` keeps its last row on the page of what follows."""
    widths = [_twips(width) for width in grid.widths]
    short = sum(max(map(len, row)) for row in grid.rows) <= _LONGEST_UNBROKEN
    rows = []
    for place, row in enumerate(grid.rows):
        kept = noted if place == len(grid.rows) - 1 else short or place < 2
        cells = (
            _cell(*each, grid.font_size, heading=not place, kept=kept)
            for each in zip(row, widths, grid.centred, strict=True)
        )
        rows.append(
            f"<w:tr><w:trPr><w:cantSplit/>{'' if place else '<w:tblHeader/>'}</w:trPr>"
            f"{''.join(cells)}</w:tr>"
        )
    columns = "".join(f'<w:gridCol w:w="{width}"/>' for width in widths)
    padding = "".join(f'<w:{x} w:w="{_twips(PADDING)}" w:type="dxa"/>' for x in ("left", "right"))
    return parse_xml(
        f'<w:tbl {nsdecls("w")}><w:tblPr><w:tblW w:w="{sum(widths)}" w:type="dxa"/>'
        f'<w:jc w:val="center"/><w:tblBorders>{_rule("top", 8)}{_rule("bottom", 8)}</w:tblBorders>'
        f'<w:tblLayout w:type="fixed"/><w:tblCellMar>{padding}</w:tblCellMar></w:tblPr>'
        f"<w:tblGrid>{columns}</w:tblGrid>{''.join(rows)}</w:tbl>"
    )


def _cell(
    lines: Sequence[str], width: int, centred: bool, size: float, *, heading: bool, kept: bool
) -> str:
    indent = len(lines[0]) - len(lines[0].lstrip(" "))
    plain = (escape(line.strip(" ")) for line in lines)
    text = "<w:br/>".join(f'<w:t xml:space="preserve">{line}</w:t>' for line in plain)
    under = f'<w:tcBorders>{_rule("bottom", 4)}</w:tcBorders><w:vAlign w:val="bottom"/>'
    letters = f'<w:rPr>{"<w:b/>" * heading}<w:sz w:val="{round(2 * size)}"/></w:rPr>'
    return (
        f'<w:tc><w:tcPr><w:tcW w:w="{width}" w:type="dxa"/>{under * heading}</w:tcPr>'
        f'<w:p><w:pPr><w:pStyle w:val="{CELL_STYLE.replace(" ", "")}"/>{"<w:keepNext/>" * kept}'
        f'<w:ind w:left="{_twips(indent * size / 2)}"/>'
        f'<w:jc w:val="{"center" if centred else "left"}"/>{letters}</w:pPr>'
        f"<w:r>{letters}{text}</w:r></w:p></w:tc>"
    )


def _rule(side: str, eighths: int) -> str:
    return f'<w:{side} w:val="single" w:sz="{eighths}" w:space="0" w:color="000000"/>'


def _twips(points: float) -> int:
    return round(20 * points)
