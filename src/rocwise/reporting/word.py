"""A document as a Word file that is laid out like a manuscript."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import docx
from docx.enum.section import WD_ORIENT
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Mm, Pt, RGBColor
from PIL import Image

from ..render.figures import pieces, save
from ..render.table_layout import LANDSCAPE, PORTRAIT, grids, needs_landscape
from ..render.text import literal, table_texts
from ..view.content import Table
from .document import Block, Chapter, Content, Document, Figure, Items, Listing, Text
from .numbering import Numbering
from .word_tables import CELL_STYLE, table_element

_MOST_ROWS = 250
_CODE = "Courier New", Pt(8.5)
_PAGE = (PORTRAIT / 72, 8.6)  # inches that a figure may fill
# Inches of a panel that can still be read at half the width of the page, and at a third.
_WIDEST_PAIRED, _WIDEST_OF_THREE = 5.0, 3.6
# Each style's font size, its space before and after, all in points, and whether it is bold.
_STYLES = {
    "Normal": (11, 0, 6, False),
    "Title": (16, 0, 8, True),
    "Heading 1": (13, 14, 5, True),
    "Heading 2": (11, 10, 4, True),
    "Caption": (10, 8, 4, False),
    "List": (10, 0, 3, False),
    "List Bullet": (11, 0, 3, False),
    CELL_STYLE: (9, 1.5, 1.5, False),
    "Table Note": (8.5, 3, 8, False),
}


def write(document: Document, path: Path, **style: Any) -> None:
    """Write the file, with its figures in this style. It leaves out what needs a screen."""
    manuscript = _Manuscript(document, style)
    for chapter in document.sections:
        if chapter.shown and not chapter.interactive:
            manuscript.add_chapter(chapter)
    # From memory, since an archive that fails on the disk raises again when it is discarded.
    packed = io.BytesIO()
    manuscript.file.save(packed)
    path.write_bytes(packed.getvalue())


class _Manuscript:
    """A file that is filled from its first page on."""

    def __init__(self, document: Document, style: Mapping[str, Any]) -> None:
        self.file: Any = docx.Document()
        self.numbering, self.style = Numbering(document), style
        self.landscape = self.in_appendix = False
        properties = self.file.core_properties
        properties.title = literal(document.title)[:255]
        properties.author = properties.comments = ""
        _set_styles(self.file.styles)
        page = self.file.sections[0]
        page.page_width, page.page_height, page.footer_distance = Mm(210), Mm(297), Mm(10)
        page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(20)
        footer = page.footer.paragraphs[0]
        footer.alignment = WD_ALIGN_PARAGRAPH.CENTER
        _add_field(footer, "PAGE", "1")
        self.file.add_heading(literal(document.title), 0)
        if document.lead:
            self.file.add_paragraph(literal(document.lead))

    def add_chapter(self, chapter: Chapter) -> None:
        blocks = (x for x in chapter.blocks if not (isinstance(x, Content) and x.hidden))
        for place, block in enumerate(blocks):
            turned = self._turn(block)
            if chapter.appendix and not self.in_appendix:
                title, self.in_appendix = self.file.add_heading("Appendix", 0), True
                title.paragraph_format.page_break_before = not turned
            if not place:
                self.file.add_heading(literal(chapter.title), 1)
            self._add(block)

    def _turn(self, block: Block) -> bool:
        """Begin a page that lies the other way if the block needs one, and say whether it did."""
        tables = self.numbering.tables(block) if isinstance(block, Content) else []
        if any(needs_landscape(_rows(table)[0]) for _, table in tables) == self.landscape:
            return False
        page, self.landscape = self.file.add_section(), not self.landscape
        page.orientation = WD_ORIENT.LANDSCAPE if self.landscape else WD_ORIENT.PORTRAIT
        page.page_width, page.page_height = page.page_height, page.page_width
        return True

    def _add(self, block: Block) -> None:
        file = self.file
        match block:
            case Text(text, tag):
                paragraph = file.add_paragraph()
                if tag:
                    paragraph.add_run(f"{tag}: ").bold = True
                run = paragraph.add_run(literal(text))
                if tag == "Command":
                    run.font.name, run.font.size = _CODE
            case Items(title, _, numbered):
                file.add_heading(literal(title), 2)
                for line in block.lines():
                    file.add_paragraph(literal(line), "List" if numbered else "List Bullet")
            case Listing(title, text):
                file.add_heading(literal(title), 2)
                font = file.add_paragraph().add_run("\n".join(map(literal, text.split("\n")))).font
                font.name, font.size = _CODE
            case Content(view):
                tables = self.numbering.tables(block)
                if view.title and not tables:
                    file.add_heading(literal(view.title), 2)
                if view.lead and not tables:
                    file.add_paragraph(literal(view.lead))
                for number, table in tables:
                    self._add_table(number, table)
            case Figure():
                self._add_figure(block)

    def _add_table(self, number: str, table: Table) -> None:
        rows, cut = _rows(table)
        note = " ".join(filter(None, (cut, table.note)))
        for place, grid in enumerate(grids(rows, LANDSCAPE if self.landscape else PORTRAIT)):
            caption = self._add_caption("Table", number, table.title, continued=place > 0)
            caption.paragraph_format.keep_with_next = True
            caption._p.addnext(table_element(grid, noted=bool(note)))
        beneath = self.file.add_paragraph(literal(note), "Table Note")
        if not note:  # it only keeps the table from what follows
            beneath.paragraph_format.line_spacing = Pt(1)

    def _add_figure(self, block: Figure) -> None:
        """Each piece as an image of its own, so that none is shrunk to fit the others on a page."""
        charts, free = pieces(block.picture, **self.style), 0.0
        style = self.style if len(charts) == 1 else {**self.style, "size": None}
        images = [io.BytesIO() for _ in charts]
        widths = [save(*each, "png", **style) for each in zip(charts, images, strict=True)]
        # One scale for all the pieces keeps their letters alike.
        paired = len(charts) > 1 and charts[0].margin is None and max(widths) < _WIDEST_PAIRED
        share = (0.33 if max(widths) < _WIDEST_OF_THREE else 0.49) if paired else 1
        scale = min(1 if style.get("size") else 0.85, share * _PAGE[0] / max(widths))
        images, lines = _of_one_height(images) if paired else images, []
        for image, width in zip(images, (scale * x for x in widths), strict=True):
            if width > free or (len(images) == 4 and image is images[2]):  # or one stands alone
                paragraph, free = self.file.add_paragraph(), _PAGE[0]
                lines.append(paragraph)
                paragraph.alignment = WD_ALIGN_PARAGRAPH.CENTER
                paragraph.paragraph_format.space_after = Pt(2)
                paragraph.paragraph_format.line_spacing = 1
            free -= width
            shape = paragraph.add_run().add_picture(image, Inches(width))
            lower = min(1, Inches(_PAGE[1]) / shape.height)
            shape.width, shape.height = int(lower * shape.width), int(lower * shape.height)
            shape._inline.attrib.update(dict.fromkeys(("distT", "distB", "distL", "distR"), "0"))
            shape._inline.docPr.set("descr", literal(block.picture.caption))
        on_one_page = len(lines) * shape.height <= Inches(_PAGE[1])
        for line in lines if on_one_page else lines[-1:]:
            line.paragraph_format.keep_with_next = True
        caption = self._add_caption("Figure", self.numbering.figure(block), block.picture.caption)
        caption.paragraph_format.space_before, caption.paragraph_format.space_after = Pt(2), Pt(10)

    def _add_caption(self, kind: str, number: str, text: str, continued: bool = False) -> Any:
        """Its number is a field, so that Word renumbers what the author moves or deletes."""
        paragraph, count = self.file.add_paragraph(style="Caption"), number.lstrip("A")
        series = number.removesuffix(count)
        paragraph.add_run(f"{kind} {series}")
        _add_field(paragraph, f"SEQ {kind}{series} \\* ARABIC" + " \\c" * continued, count)
        paragraph.add_run(" (continued). " if continued else ". ")
        for run in paragraph.runs:
            run.bold = True
        paragraph.add_run(literal(text))
        return paragraph


def _rows(table: Table) -> tuple[list[list[str]], str]:
    headings, rows, cut = table_texts(table, _MOST_ROWS)
    return [headings, *rows], cut


def _of_one_height(images: Sequence[io.BytesIO]) -> list[io.BytesIO]:
    """The images with space added beneath, since Word aligns those on a line at the bottom."""
    opened, padded = [Image.open(image) for image in images], [io.BytesIO() for _ in images]
    height = max(image.height for image in opened)
    for image, file in zip(opened, padded, strict=True):
        canvas = Image.new("RGB", (image.width, height), image.convert("RGB").getpixel((0, 0)))
        canvas.paste(image)
        canvas.save(file, "PNG", dpi=image.info["dpi"])
    return padded


def _set_styles(styles: Any) -> None:
    for name, (size, before, after, bold) in _STYLES.items():
        style = styles[name] if name in styles else styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH)
        # The template's theme fonts, colours and borders would override those set here.
        for element in style.element.xpath("w:rPr | w:pPr/w:pBdr | w:pPr/w:contextualSpacing"):
            element.getparent().remove(element)
        font, spacing = style.font, style.paragraph_format
        font.name, font.size, font.bold = "Times New Roman", Pt(size), bold
        font.color.rgb = RGBColor(0, 0, 0)
        spacing.space_before, spacing.space_after = Pt(before), Pt(after)
        spacing.line_spacing = 1.1 if name == "Normal" else 1
        spacing.keep_together = name in ("Caption", "Table Note") or spacing.keep_together


def _add_field(paragraph: Any, code: str, shown: str) -> None:
    for part in ("begin", "code", "separate", "shown", "end"):
        run = paragraph.add_run(shown if part == "shown" else "")._r
        if part == "code":
            run.append(OxmlElement("w:instrText"))
            run[-1].text = code
        elif part != "shown":
            run.append(OxmlElement("w:fldChar", {qn("w:fldCharType"): part}))
