"""Labels that have an order: bands such as `10-30`, and grades whose order the user states."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from rocwise.core.errors import InputError, listing
from rocwise.core.messages import Setting

from . import numerals
from .parsed_column import ParsedColumn
from .raw_table import as_text
from .text_normalization import key

MOST_GRADES = 30
_OPEN_ENDS = (("low", "-inf"), ("high", "inf"))
_NUMBER = r"-?(?:inf|[0-9]+(?:[.,][0-9]+)*|\.[0-9]+)"
_UNIT = r" ?(?P<unit>%|[^\W\d][\w/ ]*)?"
_BANDS = [
    re.compile(pattern + _UNIT)
    for pattern in (
        rf"(?:>=? ?)?(?P<low>{_NUMBER})%? ?(?:-|—|~|to) ?(?:<=? ?)?(?P<high>{_NUMBER})",
        rf"[(\[](?P<low>-?(?:inf|[0-9.]+)), ?(?P<high>{_NUMBER})[)\]]",
        rf"<=? ?(?P<high>{_NUMBER})",
        rf">=? ?(?P<low>{_NUMBER})",
        rf"(?P<low>{_NUMBER}) ?\+",
        "(?P<low>(?P<high>[0-9]+))",
    )
]


def ordinal_column(column: ParsedColumn, stated: Sequence[str]) -> ParsedColumn:
    """A column of labels, with their order if it is stated or they are bands."""
    if column.values.dtype != object:
        return column
    labels = column.distinct
    if not 0 < len(labels) <= max(MOST_GRADES, len(stated)):
        return column
    by_key, wanted = {key(label): label for label in labels}, [key(text) for text in stated]
    if by_key.keys() <= set(wanted):
        grades = (by_key.get(name, text) for name, text in zip(wanted, stated, strict=True))
        return replace(column, order=tuple(grades))
    orders = {_band_order(labels, mark) for mark in ".,"} - {()}
    return replace(column, order=orders.pop()) if len(orders) == 1 else column


def unordered_error(cause: str, column: ParsedColumn) -> InputError:
    """The error for a score of graded text whose order is not known."""
    words = [x for x in map(as_text, column.distinct) if not numerals.values(x)]
    return InputError(
        f"{cause} The column's texts are {listing(map(repr, words), most=12)}. If they are grades, "
        "list every grade from lowest to highest with ",
        Setting("order"),
        ". If one means that there was no result, name it with ",
        Setting("na"),
        ".",
    )


def _band_order(labels: list[str], mark: str) -> tuple[str, ...]:
    """The labels in order, if they are ranges in one unit that do not overlap. Else nothing."""
    spans, units = {}, set()
    for label in labels:
        text = numerals.to_ascii(label).casefold()
        if not (found := next(filter(None, (band.fullmatch(text) for band in _BANDS)), None)):
            return ()
        ends = found.groupdict()
        numbers = [numerals.numeral(ends.get(end) or x, mark) for end, x in _OPEN_ENDS]
        if None in numbers:
            return ()
        spans[label] = tuple(float(number.spelling) for number in numbers if number)
        units.add(ends["unit"])
    order = sorted(labels, key=spans.__getitem__)
    ends_in_turn = [end for label in order for end in spans[label]]
    apart = ends_in_turn == sorted(ends_in_turn) and all(
        spans[a] != spans[b] for a, b in pairwise(order)
    )
    ranged = any(low < high for low, high in spans.values())
    return tuple(order) if apart and ranged and len(units - {None}) < 2 else ()
