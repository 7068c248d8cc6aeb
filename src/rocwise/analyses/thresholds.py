"""A threshold as it is typed, which may be spelled like the cells of its column."""

from typing import Any

from ..core.errors import InputError
from ..core.labels import label_text
from ..core.messages import Setting
from ..core.scores import TypedThreshold
from ..files import Dataset
from ..files.numerals import numeral
from ..files.text_normalization import key


def typed_threshold(data: Dataset, score: str, direction: str, typed: str) -> Any:
    """The number in `0.5`, `0,5`, `10%`, `>=3` or `>500`, or a grade. A whole one stays whole."""
    if grades := data.column(score).order:
        return next((grade for grade in grades if key(label_text(grade)) == key(typed)), typed)
    found = numeral(typed, ".") or numeral(typed, ",")
    if found is None:
        raise InputError(f"The threshold {typed!r} is no number. Give one such as 0.5.")
    if "," in typed and "." not in typed and found != numeral(typed, ",") is not None:
        raise InputError(f"The threshold {typed!r} reads two ways. Write it without a comma.")
    higher = direction == "higher"
    if found.limit[:1] == ("<" if higher else ">"):
        remedy = ("add ", Setting("lower", score)) if higher else (f"do not make {score!r} lower",)
        raise InputError(f"The threshold {typed!r} points the other way. For that, ", *remedy, ".")
    side = {"<": -1, ">": 1}.get(found.limit, 0)
    if found.spelling.lstrip("+-").isdecimal():
        whole = int(found.spelling)
        if not side or abs(whole) >= 2**53:
            return whole + side
    bound = float(found.spelling)
    text = f"{100 * bound:.15g}%" if found.percent else label_text(bound)
    return TypedThreshold(bound, text, side)
