"""Rows that hold the mean, SD, count or total of the other rows, and so are no data.

Rows are taken for such where data would hardly match those statistics as closely. A name such as
"Total" adds to that evidence, and no name is enough without it.
"""

import math
import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import groupby, islice, takewhile

import numpy as np

from rocwise.core.errors import InputError, listing, plural
from rocwise.core.messages import Note
from rocwise.kernels.arrays import Bools, Floats, Ints

from . import numerals
from .decimal_marks import joined_texts, shown_mark
from .precision import widened
from .raw_table import RawColumn, RawTable
from .request import Request
from .text_normalization import key, quoted

_STATISTICS: dict[str, tuple[Callable[[Floats], float], ...]] = {
    "total": (np.sum,),
    "count": (len,),
    "mean": (np.mean,),
    "SD": (lambda x: x.std(ddof=1), np.std),
    "SE": (lambda x: x.std(ddof=1) / math.sqrt(len(x)),),
    "variance": (lambda x: x.var(ddof=1), np.var),
    "median": (np.median,),
    "minimum": (np.min,),
    "maximum": (np.max,),
    "quartile": (lambda x: np.quantile(x, 0.25), lambda x: np.quantile(x, 0.75)),
    "range": (np.ptp,),
}
# Data often equal these, so a match is no evidence unless the row is named after it.
_ORDER_STATISTICS = ("median", "minimum", "maximum", "quartile", "range")
_NAMES = {
    **dict.fromkeys(["total", "totals", "subtotal", "sum", "summe", "gesamt", "somme"], "total"),
    **dict.fromkeys(["mean", "means", "average", "avg", "mittelwert", "moyenne"], "mean"),
    **dict.fromkeys(["sd", "std", "stdev", "deviation"], "SD"),
    **{"count": "count", "sem": "SE", "variance": "variance", "median": "median"},
}
# These name statistics too, but also subjects and classes.
_OTHER_NAMES = re.compile(
    r"[nm]|se|var|min(imum)?|max(imum)?|range|iqr|cv ?%?|q[13]|\d+%|(over)?all\b.*"
)
_MOST_ROWS = 2**20  # of a spreadsheet
_MOST_NAMED, _MOST_UNNAMED, _MOST_COLUMNS, _FEWEST_ABOVE = 100, 8, 12, 2
# The chance that data would match as well: under the first they are not data, under the second
# they may not be.
_CERTAIN, _LIKELY = 1e-5, 1e-3
# The factors for a name that the numbers bear out, and for rows set apart at the table's end.
_NAMED, _APART = 1e-4, 1e-2


def without_summaries(table: RawTable, request: Request) -> RawTable:
    """The table without its summary rows. Raises where a row may be one, and may not."""
    if not _FEWEST_ABOVE < len(table) <= _MOST_ROWS:
        return table
    labelled = [cells for name, cells in table.columns.items() if name in request.labels]
    stubs = [*table.margins, *labelled]
    odd = {row: text for cells in stubs for row, text in _texts_under_numbers(cells).items()}
    named = odd | _named_rows(table)
    if not named and any(cells.recurs(len(table) - 1) for cells in labelled):
        return table
    others = (name for name in table.columns if name not in request.labels)
    parsed = {x: _numbers(table.columns[x], request) for x in islice(others, _MOST_COLUMNS)}
    numbers = {name: values for name, values in parsed.items() if np.isfinite(values).any()}
    dropped = np.zeros(len(table), bool)
    for _, pairs in groupby(enumerate(sorted(named)), lambda pair: pair[1] - pair[0]):
        run = [row for _, row in pairs]
        dropped[run] = _are_summaries(table, run, named, run[0] in odd, numbers)
    blocks = _unnamed_blocks(table, numbers, dropped)
    emptied = {name: block.rows for name, block in blocks.items()}
    found = sorted({*np.flatnonzero(dropped).tolist(), *(r for x in emptied.values() for r in x)})
    if not found:
        return table
    for row in found:
        dropped[row] |= not any(_holds_data(table, x, row, numbers, blocks) for x in table.columns)
    kept = np.flatnonzero(~dropped)
    said = f"Skipped {plural(len(found), 'row')} of totals, means or other summaries of the rest"
    note = Note("summary-rows", f"{said}, from {table.place(found[0])}.", shared=f"{said}.")
    return replace(
        table,
        columns={
            x: c.emptied(emptied.get(x, ())).where(~dropped) for x, c in table.columns.items()
        },
        place=lambda row: table.place(int(kept[row])),
        notes=(*table.notes, note),
    )


def _numbers(cells: RawColumn, request: Request) -> Floats:
    """The cells that are numbers, with NaN for all others."""
    values = np.zeros(len(cells)) if cells.numbers is None else widened(cells.numbers)
    distinct = list(dict.fromkeys(cells.texts))
    mark = request.decimal or cells.mark or shown_mark(joined_texts(distinct), request.na)

    def number(text: str) -> float:
        if mark != "," and text.replace(".", "", 1).isdecimal():
            return float(text)
        # Whole numbers alone, as totals of counts are, may be grouped by either mark.
        found = numerals.numeral(text, mark or ("," if "." in text else "."))
        return float(found.spelling) if found else math.nan

    by_text = dict(zip(distinct, map(number, distinct), strict=True))
    values[cells.rows] = [by_text[text] for text in cells.texts]
    values[np.isin(values, [x for code in request.na for x in numerals.values(code)])] = math.nan
    values[np.isinf(values)] = math.nan
    return values


def _texts_under_numbers(cells: RawColumn) -> dict[int, str]:
    """The last rows' texts, in a column that numbers the rows above them or is empty there."""
    start = max(len(cells) - 2 * _MOST_UNNAMED, _FEWEST_ABOVE)
    at = cells.rows.searchsorted(start)
    last = dict(zip(cells.rows[at:].tolist(), cells.texts[at:], strict=True))
    rows = takewhile(lambda row: _is_word(last.get(row, "")), reversed(range(start, len(cells))))
    found = {row: last[row] for row in rows}
    above = (
        [text for text in cells.texts[: len(cells.texts) - len(found)] if text.strip()]
        if found
        else []
    )
    numbered = len(set(above)) == len(above) and not any(map(_is_word, above))
    return found if numbered and found and not cells.recurs(min(found) - 1) else {}


def _is_word(text: str) -> bool:
    return bool(text.strip()) and not text.strip().isdecimal()


def _named_rows(table: RawTable) -> dict[int, str]:
    """The rows with a cell that may name a statistic."""
    named: dict[int, str] = {}
    for cells in (*table.margins, *islice(table.columns.values(), _MOST_COLUMNS)):
        counts = Counter(filter(str.strip, cells.texts))
        short = islice((x for x in counts if len(x) < 40 and not x[-1:].isdigit()), 10_000)
        words = {
            text
            for text in short
            if _statistic_named(text)
            or (counts[text] == 1 and _OTHER_NAMES.fullmatch(text.casefold().strip(" :.")))
        }
        if not words:
            continue
        rows = list(zip(cells.rows.tolist(), cells.texts, strict=True))
        # Where most cells recur they are classes, such as Good, Average and Poor. Only what
        # follows the last of those can be a name.
        if 2 * sum(count for count in counts.values() if count > 1) > len(table):
            rows = list(takewhile(lambda pair: counts[pair[1]] < 2, reversed(rows)))  # noqa: B023
        named |= {row: text for row, text in rows if text in words}
    return named if len(named) <= _MOST_NAMED else {}


def _statistic_named(text: str) -> str | None:
    """The statistic that a cell such as "Grand total:" names."""
    return next(filter(None, (_NAMES.get(x.strip(":().")) for x in text.casefold().split())), None)


def _are_summaries(
    table: RawTable,
    run: list[int],
    named: Mapping[int, str],
    odd: bool,
    numbers: Mapping[str, Floats],
) -> bool:
    """Whether consecutive named rows summarise their section or all the data. Raises in doubt."""
    rows = np.arange(len(table))
    is_data = ~np.isin(rows, list(named))
    start = max((row for row in named if row < run[0]), default=-1)
    texts = (cells for name, cells in table.columns.items() if name not in numbers)
    labelled = list(islice(texts, _MOST_COLUMNS))
    held = {
        row: [values for values in numbers.values() if not math.isnan(values[row])]
        for row in run
        if not any(x.recurs(row) and named[row] not in x.texts for x in labelled)
    }
    closing, chances = run[-1] == len(table) - 1, []
    for among in (is_data & (start < rows) & (rows < run[0]), is_data):
        chance = _APART if closing and (odd or run[0] in table.after_blanks) else 1.0
        for row, columns in held.items():
            if all(any(_matches(x[row], x[among])) for x in columns):
                name = _statistic_named(named[row])
                chance *= math.prod(_chance(x[row], x[among], name) for x in columns)
        chances.append(chance)
    sure = odd or any(key(named[row]).strip(":") in _NAMES for row in held)
    if (
        any(held.values())
        and closing
        and min(chances) >= _CERTAIN
        and (sure or min(chances) < _LIKELY)
    ):
        raise InputError(
            f"On {table.place(run[0])} stands {quoted(named[run[0]])}, which looks like a summary "
            "of the rows above, but its numbers do not show that. If it is no data, delete it. If "
            "it is, name it like the others."
        )
    return min(chances) < _CERTAIN


def _chance(value: float, data: Floats, named: str | None = None) -> float:
    """The chance of a datum as near to a statistic: its last digit's unit over the spread."""
    data = data[~np.isnan(data)]
    matches = list(_matches(value, data))
    # A value that the data hold too is no evidence, even where it is their rounded mean.
    telling = [x for x in matches if x not in _ORDER_STATISTICS and value not in data]
    if not (telling or named in matches):
        return 1.0
    # Among values such as 5.13, 5.5 may be 5.50.
    place = min(map(_last_place, [value, *data[-20:].tolist()]))
    if not {*telling, named}.intersection(_matches(value, data, place)):
        place = _last_place(value)
    chance = min(place / max(float(data.std()), abs(value - data.mean()), place), 1)
    return float(chance * (_NAMED if named in matches and chance < 0.3 else 1))


def _matches(value: float, data: Floats, place: float | None = None) -> Iterator[str]:
    """The statistics of `data` that round to `value`, at its last digit or at `place`."""
    data, error = data[~np.isnan(data)], (place or _last_place(value)) / 2
    with np.errstate(all="ignore"):
        for name, formulas in _STATISTICS.items() if len(data) >= _FEWEST_ABOVE else ():
            if any(abs(formula(data) - value) <= error for formula in formulas):
                yield name


def _last_place(value: float) -> float:
    """The unit of the last digit that a number shows, of at most nine."""
    if value.is_integer():
        return 1.0
    return 10.0 ** int(Decimal(f"{value:.9g}").as_tuple().exponent) * (1 + 1e-6)


@dataclass(frozen=True)
class _Block:
    """A column's last numbers, with the statistics that they equal and the chance of that."""

    rows: list[int]
    statistics: list[str]
    chance: float


def _unnamed_blocks(
    table: RawTable, numbers: Mapping[str, Floats], dropped: Bools
) -> dict[str, _Block]:
    """By column, the last cells that summarise those above."""
    blocks, ends = {}, {}
    for name, values in numbers.items():
        rows = np.flatnonzero(~np.isnan(values) & ~dropped)
        ends[name] = rows.max(initial=0)
        sizes = range(1, min(_MOST_UNNAMED, len(rows) - _FEWEST_ABOVE) + 1)
        found = (_block(table, values, rows[:-size], rows[-size:]) for size in sizes)
        if best := min(filter(None, found), key=lambda block: block.chance, default=None):
            blocks[name] = best
    # Beside data, a mean is one that was imputed, unless the column is shorter than the others.
    side_by_side = len(numbers) == len(table.columns)
    blocks = {
        name: block
        for name, block in blocks.items()
        if (side_by_side and ends[name] < max(ends.values()))
        or not any(
            _holds_data(table, x, r, numbers, blocks) for x in table.columns for r in block.rows
        )
    }
    chance = math.prod(block.chance for block in blocks.values())
    if _CERTAIN <= chance < _LIKELY:
        name, block = next(iter(blocks.items()))
        raise InputError(
            f"From {table.place(block.rows[0])}, {name!r} holds the {listing(block.statistics)} of "
            "the values above. If that is no data, delete it. If it is, move it up in the table."
        )
    return blocks if chance < _CERTAIN else {}


def _block(table: RawTable, values: Floats, above: Ints, last: Ints) -> _Block | None:
    data, statistics = values[above], []
    for value in values[last].tolist():
        matches = [x for x in _matches(value, data) if x in _ORDER_STATISTICS or value not in data]
        if not matches:
            return None
        statistics.append(matches[0])
    if set(statistics) <= set(_ORDER_STATISTICS):
        return None
    chance = math.prod(_chance(value, data) for value in values[last].tolist())
    apart = last[0] > above[-1] + 1 or last[0] in table.after_blanks
    return _Block(last.tolist(), statistics, chance * (_APART if apart else 1))


def _holds_data(
    table: RawTable,
    name: str,
    row: int,
    numbers: Mapping[str, Floats],
    blocks: Mapping[str, _Block],
) -> bool:
    """Whether a cell is a number outside its column's block, or a label that other rows have."""
    if name in numbers:
        return not (math.isnan(numbers[name][row]) or (name in blocks and row in blocks[name].rows))
    return table.columns[name].recurs(row)
