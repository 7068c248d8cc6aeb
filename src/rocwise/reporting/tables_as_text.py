"""A document's tables as a Markdown file or a LaTeX file, numbered as in the document."""

from collections.abc import Iterator
from pathlib import Path

from ..render import markup
from .document import Content, Document
from .numbering import Numbered, Numbering

_APPENDIX = r"\setcounter{table}{0}\renewcommand{\thetable}{A\arabic{table}}"


def write(document: Document, path: Path) -> None:
    """Write the format that the path ends in."""
    blocks = (_latex if path.suffix.lower() == ".tex" else _markdown)(document)
    path.write_text("\n\n".join(blocks) + "\n", "utf-8", "backslashreplace", newline="\n")


def _markdown(document: Document) -> Iterator[str]:
    yield f"# {markup.markdown_text(document.title)}"
    for number, table in _tables(document):
        yield markup.markdown_table(table, f"Table {number}")


def _latex(document: Document) -> Iterator[str]:
    yield "\n".join(
        [
            r"\documentclass[a4paper]{article}",
            r"\usepackage[margin=2cm]{geometry}",
            markup.LATEX_PACKAGES,
            r"\begin{document}",
            rf"\section*{{{markup.latex_text(document.title)}}}",
        ]
    )
    for number, table in _tables(document):
        if number == "A1":
            yield _APPENDIX
        yield markup.latex_table(table)
    yield r"\end{document}"


def _tables(document: Document) -> list[Numbered]:
    numbering, blocks = Numbering(document), (x for c in document.sections for x in c.blocks)
    return [each for x in blocks if isinstance(x, Content) for each in numbering.tables(x)]
