"""Cells to labels: the spellings of one label become one, and different labels stay apart."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocwise.core.errors import InputError, listing, plural
from rocwise.core.messages import Note

from . import numerals
from .parsed_column import Mask, ParsedColumn, mark_missing
from .raw_table import RawColumn, as_text
from .text_normalization import JOINT, MISSING, key, keys, quoted, tidy, tidy_all

# A whole number that a program wrote as a float. Ids such as 007, 1.10 and 1E5 do not match.
_WHOLE_AS_FLOAT = re.compile(
    r"(?<![^\0])-?(?:0|[1-9][0-9]{0,14})[.,](?:0+|[0-9]+[eE][-+][0-9]{2})(?![^\0])"
)
_NOT_INTEGER = re.compile(r"\0(?!(?:0|-?[1-9][0-9]{0,17})\0|\Z)")
_TRUTH_VALUES = {"true": "1", "false": "0", "1": "1", "0": "0"}
# Sodium and a name, where "NA" and "NaN" are missing values.
_WORDS = {"Na", "Nan"}


def to_labels(name: str, cells: RawColumn, na: tuple[str, ...]) -> ParsedColumn:
    """Read a column as labels: integers if all are plainly written ones, and otherwise text."""
    numbers = cells.numbers
    plain = not (cells.texts or cells.value_labels or na)
    if plain and numbers is not None and numbers.dtype.kind in "biu":
        return ParsedColumn(numbers)
    raw, codes = _distinct(cells)
    if not (cells.value_labels or cells.declared_missing or na) and _are_integers(raw):
        return ParsedColumn(_typed(raw)[codes])
    texts = _without_zero_decimals(tidy_all(raw))
    reasons = _reasons(texts, cells, na)
    gaps: dict[str, Mask] = {}
    for code, reason in reasons.items():
        gaps[reason] = gaps.get(reason, False) | (codes == code)
    kept = np.ones(len(texts), bool)
    kept[list(reasons)] = False
    spelled: list[str] = np.array(texts, object)[kept].tolist()
    if cells.value_labels:
        spelled = [cells.value_labels.get(text, text) for text in spelled]
    merged = _merged(spelled, np.bincount(codes, cells.times, len(texts))[kept])
    labels = _typed(merged)
    by_code = np.zeros(len(texts), labels.dtype)
    by_code[kept] = labels
    values = mark_missing(by_code[codes], ~kept[codes])
    return ParsedColumn(values, gaps, codes=cells.value_labels, notes=_notes(name, spelled, merged))


def _distinct(cells: RawColumn) -> tuple[list[str], NDArray[np.intp]]:
    """The distinct cells as text, and each row's position among them."""
    code_of = {text: code for code, text in enumerate(dict.fromkeys(cells.texts))}
    codes = np.full(len(cells), -1)
    codes[cells.rows] = np.fromiter(map(code_of.get, cells.texts), np.intp, len(cells.texts))
    if cells.numbers is None:
        return list(code_of), codes
    stored = codes < 0
    numbers, inverse = np.unique(cells.numbers[stored], return_inverse=True)
    codes[stored] = len(code_of) + inverse
    return [*code_of, *map(as_text, numbers)], codes


def _without_zero_decimals(texts: list[str]) -> list[str]:
    def shorten(found: re.Match[str]) -> str:
        value = float(found[0].replace(",", "."))
        if numerals.reads_two_ways(found[0]) and f"0{found[0][-4:]}" not in spellings:
            return found[0]  # The id 1,000 is not the id 1.
        return str(int(value)) if value.is_integer() and abs(value) < 2**53 else found[0]

    joined = JOINT.join(texts)
    if "." not in joined and "," not in joined:
        return texts
    spellings = set(texts)
    return _WHOLE_AS_FLOAT.sub(shorten, joined).split(JOINT)


def _reasons(texts: list[str], cells: RawColumn, na: tuple[str, ...]) -> dict[int, str]:
    """The reason for each text that stands for a missing value, by its position."""
    named = dict(zip(keys(_without_zero_decimals(tidy_all(na))), na, strict=True))
    text_keys = keys(texts)
    suspects = {*named, *MISSING, *keys(list(cells.declared_missing))}
    reasons = {}
    for code in compress(range(len(texts)), map(suspects.__contains__, text_keys)):
        text, text_key = texts[code], text_keys[code]
        if text in cells.declared_missing:
            reasons[code] = cells.declared_reason(text)
        elif text_key in named:
            reasons[code] = named[text_key]
        elif text_key in MISSING and text not in _WORDS:
            reasons[code] = MISSING[text_key]
    return reasons


def _merged(texts: list[str], counts: NDArray[np.intp]) -> list[str]:
    """Each text as the commonest spelling of its label."""
    text_keys = keys(texts)
    distinct = set(text_keys)
    if distinct <= _TRUTH_VALUES.keys() and distinct & {"0", "1"}:
        return [_TRUTH_VALUES[text_key] for text_key in text_keys]
    if len(distinct) == len(texts):
        return texts
    totals: Counter[tuple[str, str]] = Counter()
    for text_key, text, count in zip(text_keys, texts, counts.tolist(), strict=True):
        totals[text_key, text] += count
    commonest = dict(spelling for spelling, _ in reversed(totals.most_common()))
    return [commonest[text_key] for text_key in text_keys]


def _are_integers(texts: list[str]) -> bool:
    joined = JOINT.join(["", *texts, ""])
    return joined.count(JOINT) == len(texts) + 1 and not _NOT_INTEGER.search(joined)


def _typed(texts: list[str]) -> NDArray[Any]:
    if not texts or not _are_integers(texts):
        return np.array(texts, object)
    return np.fromiter(map(int, texts), np.int64, len(texts))


def _notes(name: str, spelled: list[str], merged: list[str]) -> tuple[Note, ...]:
    if spelled == merged:
        return ()
    pairs = dict.fromkeys(pair for pair in zip(spelled, merged, strict=True) if pair[0] != pair[1])
    changes = (f"{quoted(old)} as {quoted(new)}" for old, new in pairs)
    said = f"In {name!r}, spellings of one label were joined"
    return (Note("spellings", f"{said}: {listing(changes, most=4)}.", shared=f"{said}."),)


def find_label(name: str, column: ParsedColumn, typed: str) -> Any:
    """The label that a typed text names: by spelling, then by code, then by value."""
    labels = column.distinct
    # A float32 is named by the decimal that it prints as.
    texts = [as_text(x) for x in np.array(labels, column.values.dtype)]
    wanted = key(_without_zero_decimals([tidy(typed)])[0])
    by_key = dict(zip(keys(texts), labels, strict=True))
    by_code = {key(code): key(label) for code, label in column.codes.items()}
    found = [by_key[k] for k in (wanted, by_code.get(wanted)) if k in by_key]
    if len(set(found)) > 1:
        raise InputError(
            f"In {name!r}, {quoted(typed)} is both a label and the code of the label "
            f"{found[1]!r}. Name the one that you mean in its other way."
        )
    if not found:
        number = _numbers(wanted)
        found = [label for k, label in by_key.items() if number & _numbers(k)] if number else []
    if len(set(found)) == 1:
        return found[0]
    raise InputError(f"{name!r} has no label {quoted(typed)}. {_choices(labels, column)}")


def _numbers(text_key: str) -> set[float]:
    return numerals.values(_TRUTH_VALUES.get(text_key, text_key))


def _choices(labels: Iterable[Any], column: ParsedColumn) -> str:
    code_of = {label: code for code, label in column.codes.items()}
    shown = [
        f"{label!r} (code {code_of[label]})" if label in code_of else repr(label)
        for label in labels
    ]
    if not shown:
        return "The column holds no values."
    return f"It has {plural(len(shown), 'label')}: {listing(shown, most=12)}."
