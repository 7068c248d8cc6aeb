"""A table fitted to a printed page, so that no word or interval is broken."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from .text import literal

# In points: the text's width on A4 with margins of 2 cm, upright and on its side.
PORTRAIT, LANDSCAPE = 481.0, 728.0
PADDING = 2.5  # at each side of a cell
# Fonts that come with matplotlib, plain and bold. STIX has the widths of Times. A word must also
# fit in DejaVu Serif, which is wider, and stands in for Times on a machine that lacks it.
_TIMES, _STAND_IN = ("STIXGeneral", "STIXGeneralBol"), ("DejaVuSerif", "DejaVuSerif-Bold")
# In ems: text that is kept on one line, and a word too long for any column.
_SHORT, _LONGEST = 9.0, 30.0
_INTERVAL = re.compile(r"([^()]{1,20}) (\([^()]{0,30}\d[^()]{0,30}\))")
# The font sizes to try, each first with intervals beside their estimates and then beneath them.
_TRIALS = ((9, False), (8.5, False), (9, True), (8.5, True), (8, True), (7.5, True))


@dataclass(frozen=True)
class Grid:
    """Cells, each as its lines, with the headings in the first row. Lengths are in points."""

    rows: Sequence[Sequence[Sequence[str]]]
    widths: Sequence[float]
    centred: Sequence[bool]
    font_size: float


def stacked(text: str) -> list[str]:
    """A cell's lines, where an interval, its level or a count goes beneath what it belongs to."""
    start, end = text.rpartition(" (")[::2]
    if start and (end.endswith("% CI)") or end.startswith("n = ")):
        return [start, f"({end}"]
    match = _INTERVAL.fullmatch(text)
    return list(match.groups()) if match and re.search(r"\d|inf", match[1]) else [text]


def is_prose(text: str) -> bool:
    """Whether a cell holds words that may wrap, and not a value."""
    return len(text) > 20 and len(stacked(text)) == 1


def needs_landscape(rows: Sequence[Sequence[str]], width: float = PORTRAIT) -> bool:
    """Whether the table is too wide for an upright page."""
    return _fitted(rows, width) is None


def grids(rows: Sequence[Sequence[str]], width: float) -> Iterator[Grid]:
    """The table at this width. One too wide comes in parts, which each repeat the first column."""
    first, *rest = zip(*rows, strict=True)
    while True:
        count = len(rest)
        while (grid := _fitted([*zip(first, *rest[:count], strict=True)], width)) is None:
            count = -(-count // 2)  # two columns of the longest words fit a page on its side
        yield grid
        if not (rest := rest[count:]):
            return


def _fitted(rows: Sequence[Sequence[str]], width: float) -> Grid | None:
    for size, stack in _TRIALS:
        cells = [[stacked(x) if stack else [x] for x in map(literal, row)] for row in rows]
        ems = np.array([_extent(column, stack) for column in zip(*cells, strict=True)])
        # Intervals on one line need a gutter, or their columns would run together.
        least, most = (size * (ems + 0.6 * (not stack)) + 2 * PADDING).T
        if most.sum() > width:
            cells[0] = [stacked(literal(heading)) for heading in rows[0]]
        if least.sum() <= width:
            # First the columns that wrap get what they lack, and then all grow alike.
            lacking = most - least
            widths = least + lacking * min(1, (width - least.sum()) / (lacking.sum() or 1))
            numeric = [not any(map(is_prose, x[1:])) for x in zip(*rows, strict=True)]
            return Grid(cells, list(widths * width / widths.sum()), [False, *numeric[1:]], size)
    return None


def _extent(column: Sequence[Sequence[str]], tight: bool) -> tuple[float, float]:
    """The ems that a column needs, and those in which no line of it would wrap."""
    least = most = 1.0
    for place, cell in enumerate(column):
        bold = not place
        for line in cell:
            whole = 1.03 * _ems(line, _TIMES[bold])
            words = (_ems(word, _STAND_IN[bold]) for word in re.split("[ –]", line))
            kept = whole if tight and len(cell) > 1 and (place or line[0] == "(") else 0
            if place and not tight:
                kept = whole if len(stacked(line)) > 1 else min(whole, _SHORT)
            elif place and not re.search(r"[^\W\d]", line):  # a number with its operator
                kept = whole
            least = max(least, min(max(kept, 1.02 * max(words)), _LONGEST))
            most = max(most, least, whole)
    return least, most


def _ems(text: str, font: str) -> float:
    return sum(_advance(letter, font) for letter in text)


@cache
def _advance(letter: str, name: str) -> float:
    font = _font(name)
    if unicodedata.combining(letter):
        return 0.0
    if not font.get_char_index(ord(letter)):
        return 1.0
    return float(font.load_char(ord(letter)).linearHoriAdvance) / 65536 / 100


@cache
def _font(name: str) -> Any:
    """The font at 100 pixels to the em."""
    from matplotlib import get_data_path
    from matplotlib.ft2font import FT2Font

    font = FT2Font(str(Path(get_data_path(), "fonts", "ttf", f"{name}.ttf")))
    font.set_size(100, 72)
    return font
