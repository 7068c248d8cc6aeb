"""Tables as Markdown and as LaTeX, in which users' text stays text."""

import re
import sys
import unicodedata
from collections.abc import Iterator
from dataclasses import replace

from rich.cells import cell_len

from ..core.estimate import Estimate
from ..view.content import Table, View
from .table_layout import LANDSCAPE, PADDING, PORTRAIT, Grid, grids, needs_landscape
from .text import literal, table_texts

LATEX_PACKAGES = r"\usepackage{array,booktabs,longtable,pdflscape}"
_COMPUTER_MODERN = 1.12  # how much wider than Times LaTeX's own font is
_ENTITIES = {"<": "&lt;", "&": "&amp;"}
# pdfLaTeX knows the Latin letters, but of other signs only some.
_LATEX = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{sign: f"{{{sign}}}" for sign in "[]*'"},  # or they might join a command or a ligature
    **{sign: f"${sign}$" for sign in "<>|"},
    **dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻", (f"$^{{{x}}}$" for x in "0123456789+-"), strict=True)),
    **dict(zip("₀₁₂₃₄₅₆₇₈₉", (f"$_{x}$" for x in "0123456789"), strict=True)),
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    '"': r"\texttt{\char34}",
    "−": "$-$",
    "′": "$'$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "≠": r"$\neq$",
    "≈": r"$\approx$",
    "∞": r"$\infty$",
    "√": r"$\surd$",
    "ς": r"$\varsigma$",
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
}


def tables_of(view: View) -> list[Table]:
    """A view's facts as a table, and then its own tables, each fit to stand alone.

    Their titles begin with the view's, and the first that is shown has its lead as a footnote.
    """
    levels = [fact.value.level for fact in view.facts if isinstance(fact.value, Estimate)]
    rows = []
    for fact in view.facts:
        # The heading gives one level, so an estimate at any other must give its own.
        other = isinstance(fact.value, Estimate) and fact.value.level != levels[0]
        rows.append((fact.label, str(fact.value) if other else fact.value, fact.detail))
    labels = {"label": "Statistic", "value": "Value", "detail": ""}
    tables = [*([Table.of_rows(None, "", labels, rows)] if rows else []), *view.tables]
    first = next((table for table in tables if table.shown), None)
    return [
        replace(
            table,
            title=_joined("" if view.title in table.title else view.title, table.title),
            note=_joined(view.lead if table is first else "", table.note),
        )
        for table in tables
    ]


def printed_tables(view: View) -> Iterator[Table]:
    """All that a reader sees in tables, of a view and of its parts."""
    yield from (table for table in tables_of(view) if table.shown)
    for part in view.inner().values():
        yield from printed_tables(part)


def markdown_text(text: str) -> str:
    """Text that Markdown shows as it is."""
    text = re.sub(r"[\\`*_\[\]|~^$@#{}]", r"\\\g<0>", literal(text))
    text = re.sub(r"<(?![\d= ])|&(?! )", lambda sign: _ENTITIES[sign[0]], text)
    return re.sub("^ +", lambda spaces: "&ensp;" * len(spaces[0]), text)


def markdown_table(table: Table, number: str = "") -> str:
    """A pipe table under its title, which follows a `number` such as "Table 1"."""
    headings, rows, _ = table_texts(table, sys.maxsize)
    cells = [[*map(markdown_text, row)] for row in (headings, *rows)]
    widths = [max(3, *map(cell_len, column)) for column in zip(*cells, strict=True)]
    cells.insert(1, ["-" * width for width in widths])
    lines = [
        "".join(f"| {x}{' ' * (w - cell_len(x))} " for x, w in zip(row, widths, strict=True)) + "|"
        for row in cells
    ]
    title = markdown_text(_joined(number, table.title).strip())
    note = markdown_text(table.note.strip())
    return "\n\n".join(
        filter(None, (title and f"**{title}**", "\n".join(lines), note and f"*{note}*"))
    )


def latex_text(text: str) -> str:
    """Text that LaTeX prints as it is."""
    text = "".join(map(_latex_letter, unicodedata.normalize("NFC", literal(text))))
    text = re.sub(r"([-,])(?=\1)", r"\1{}", text)
    text = re.sub(r"(?:^|(?<=[ (]))-(?=\d)", "$-$", text)
    return re.sub("^ +", lambda spaces: r"\hspace*{%gem}" % (len(spaces[0]) / 2), text)


def latex_table(table: Table) -> str:
    """A `longtable` as wide as the line, or on a page of its own if it must lie on its side."""
    headings, rows, _ = table_texts(table, sys.maxsize)
    turned = needs_landscape([headings, *rows], PORTRAIT / _COMPUTER_MODERN)
    parts = list(grids([headings, *rows], (LANDSCAPE if turned else PORTRAIT) / _COMPUTER_MODERN))
    text = "\n\\addtocounter{table}{-1}\n".join(
        _longtable(
            grid, table.title + " (continued)" * bool(place), table.note * (grid is parts[-1])
        )
        for place, grid in enumerate(parts)
    )
    return f"\\begin{{landscape}}\n{text}\n\\end{{landscape}}" if turned else text


def _joined(first: str, second: str) -> str:
    return f"{first.removesuffix('.')}. {second}" if first and second else first or second


def _longtable(grid: Grid, title: str, note: str) -> str:
    columns = "".join(
        f"\n  >{{\\{'centering' if centred else 'raggedright'}\\arraybackslash}}"
        f"p{{\\dimexpr{width / sum(grid.widths) - 0.0005:.3f}\\linewidth-2\\tabcolsep}}"
        for width, centred in zip(grid.widths, grid.centred, strict=True)
    )
    heading, *rows = (
        " & ".join(r"\par ".join(map(latex_text, cell)) for cell in row) + r" \\"
        for row in grid.rows
    )
    head = rf"\toprule {heading} \midrule"
    across = rf"\multicolumn{{{len(grid.widths)}}}{{@{{}}p{{0.99\linewidth}}@{{}}}}"
    lines = [
        rf"\begingroup\fontsize{{{int(grid.font_size)}}}{{{1.25 * grid.font_size:g}}}\selectfont",
        rf"\setlength{{\tabcolsep}}{{{PADDING:g}pt}}\setlength{{\LTcapwidth}}{{\linewidth}}",
        rf"\begin{{longtable}}{{{columns}}}",
        rf"\caption{{{latex_text(title)}}} \\",
        rf"{head} \endfirsthead",
        rf"{head} \endhead",
        *rows,
        r"\bottomrule",
        *([rf"\addlinespace {across}{{{latex_text(note)}}}"] if note else []),
        r"\end{longtable}\endgroup",
    ]
    return "\n".join(lines)


def _latex_letter(letter: str) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (\w+)", unicodedata.name(letter, ""))
    if letter in _LATEX or not (greek and "Α" <= letter <= "ω"):
        return _LATEX.get(letter, letter)
    name = greek[2].lower().replace("lamda", "lambda")
    return f"$\\{name if greek[1] == 'SMALL' else name.capitalize()}$"
