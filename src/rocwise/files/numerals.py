"""The ways in which people and spreadsheets write a number."""

import re
from functools import lru_cache
from typing import NamedTuple

from .text_normalization import tidy

OTHER_MARK = {".": ",", ",": "."}

# Not NFKC, which would turn 10² into 102.
_TO_ASCII = {
    **{code: chr(code - 0xFEE0) for code in range(0xFF01, 0xFF5F)},
    **{zero + digit: str(digit) for zero in (0x660, 0x6F0, 0x966) for digit in range(10)},
    **dict.fromkeys(map(ord, "−–‐‑"), "-"),
    **dict.fromkeys(map(ord, "’٬"), "'"),
    **{ord("≤"): "<=", ord("≥"): ">=", ord("∞"): "inf", ord("٫"): ".", ord("٪"): "%"},
}


class Numeral(NamedTuple):
    """A number as a cell states it."""

    spelling: str
    """What Python's `float` reads."""
    limit: str
    """`<`, `<=`, `>` or `>=` where the cell gives a bound, and otherwise empty."""
    percent: bool


def plain(mark: str | None, digits: str = "+") -> str:
    """The pattern of a number as programs write it. With no mark, of a whole number."""
    if mark is None:
        return f"[-+]?[0-9]{digits}"
    return f"[-+]?[0-9]{digits}(?:[{mark}][0-9]+)?(?:[eE][-+]?[0-9]+)?"


def _grammar(mark: str) -> re.Pattern[str]:
    thousands = (
        rf"[1-9][0-9]{{0,2}}(?P<gap>[{OTHER_MARK[mark]}' ])[0-9]{{3}}(?:(?P=gap)[0-9]{{3}})*"
    )
    lakhs = r"|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}" if mark == "." else ""
    return re.compile(
        r"(?P<limit>[<>]=?)? ?(?P<sign>[-+]?)(?:(?P<infinite>inf(?:inity)?)|(?P<prefix>%)?"
        rf"(?=[{mark}]?[0-9])(?:(?P<grouped>{thousands}{lakhs})|(?P<whole>[0-9]*))"
        rf"(?:[{mark}](?P<fraction>[0-9]*))?(?(grouped)|(?:e(?P<power>[-+]?[0-9]{{1,9}}))?)"
        r"(?(prefix)|(?P<suffix> ?%)?))",
        re.IGNORECASE | re.ASCII,
    )


_GRAMMAR = {mark: _grammar(mark) for mark in OTHER_MARK}


def to_ascii(text: str) -> str:
    """Text with the digits and signs of other scripts and keyboards in ASCII."""
    return text if text.isascii() else text.translate(_TO_ASCII)


@lru_cache(maxsize=4096)
def numeral(text: str, mark: str) -> Numeral | None:
    """The number in a cell, given the decimal mark, or None if the cell is not one.

    >>> numeral("< 1.234,5", ",")
    Numeral(spelling='1234.5', limit='<', percent=False)
    """
    found = _GRAMMAR[mark].fullmatch(to_ascii(tidy(text)))
    if found is None:
        return None
    percent = bool(found["prefix"] or found["suffix"])
    digits = found["infinite"] or found["whole"] or re.sub("[^0-9]", "", found["grouped"] or "0")
    if found["fraction"]:
        digits += "." + found["fraction"]
    # Moving the exponent is exact, where dividing by 100 would round twice.
    if power := int(found["power"] or 0) - 2 * percent:
        digits += f"e{power}"
    return Numeral(found["sign"] + digits, found["limit"] or "", percent)


def marks(text: str) -> str:
    """The decimal marks with which a cell is a number: none, one or both."""
    return "".join(mark for mark in OTHER_MARK if numeral(text, mark))


def reads_two_ways(text: str) -> bool:
    """Whether the cell is one number with a decimal point and another with a decimal comma."""
    point, comma = numeral(text, "."), numeral(text, ",")
    return point is not None and comma is not None and point != comma


def values(text: str) -> set[float]:
    """Every measured value for which a text can stand."""
    readings = (numeral(text, mark) for mark in OTHER_MARK)
    return {float(found.spelling) for found in readings if found and not found.limit}
