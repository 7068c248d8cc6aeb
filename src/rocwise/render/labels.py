"""Users' text in a figure: its fonts, its size in inches, and its lines."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.textpath import text_to_path

from .text import literal

_LONGEST = 300
# What stays on one line if it can: a parenthesis, or else a word, a part of a name, a letter.
_UNBROKEN = (r"\([^()]*\) *|[^ ]+ *", r"[^ ]+ *", r"[^_/-]+[_/-]*|[_/-]+", r".")
_WIDE_FONTS = (
    "Noto Sans CJK JP",
    "Noto Sans CJK SC",
    "Microsoft YaHei",
    "Yu Gothic",
    "Malgun Gothic",
    "PingFang SC",
    "Arial Unicode MS",
    "Droid Sans Fallback",
)


@cache
def _installed_wide_fonts() -> list[str]:
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return [name for name in _WIDE_FONTS if name in installed]


def as_written() -> dict[str, Any]:
    """Text properties under which a label shows as it was written: no TeX, and any script."""
    families = [*rcParams["font.family"], *_installed_wide_fonts()]
    return {"parse_math": False, "usetex": False, "fontfamily": families}


def has_letters(text: str) -> bool:
    """Whether the fonts of `as_written` can draw all of a text."""
    if text.isascii():
        return True
    families = (font_manager.FontProperties(family=[name]) for name in as_written()["fontfamily"])
    fonts = [font_manager.get_font(font_manager.findfont(family)) for family in families]
    letters = {ord(letter) for letter in text if not letter.isascii()}
    return all(any(font.get_char_index(letter) for font in fonts) for letter in letters)


def line_height(size: Any) -> float:
    """Inches from one line to the next, at a font size such as "small"."""
    return 1.25 * font_manager.FontProperties(size=size).get_size_in_points() / 72


def text_width(text: str, size: Any) -> float:
    """The inches of a text's widest line."""
    font = font_manager.FontProperties(family=as_written()["fontfamily"], size=size)
    lines = text.split("\n")
    return max(text_to_path.get_text_width_height_descent(x, font, False)[0] for x in lines) / 72


def wrapped(text: str, inches: float, size: Any) -> str:
    """A label in lines no wider than `inches`. One the length of a paragraph loses its middle."""
    text = literal(text)
    if len(text) > _LONGEST:
        text = f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 2 :]}"
    if text_width(text, size) <= inches:
        return text

    def fits(line: str) -> bool:
        return text_width(line.rstrip(), size) <= inches

    def runs(text: str, patterns: Sequence[str]) -> Iterator[str]:
        for run in re.findall(patterns[0], text):
            yield from [run] if len(patterns) == 1 or fits(run) else runs(run, patterns[1:])

    lines = [""]
    for run in runs(text, _UNBROKEN):
        if lines[-1] and not fits(lines[-1] + run):
            lines.append("")
        lines[-1] += run
    return "\n".join(line.strip() for line in lines)
