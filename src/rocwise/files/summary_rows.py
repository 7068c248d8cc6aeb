"""Rows that hold the mean, SD, count or total of the other rows, and so are no data.

A row that a word names, such as "Total", is one if its numbers are that statistic. The last rows of
a table need no name, if they match too closely for chance.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import islice

import numpy as np

from rocwise.core.errors import InputError, listing, plural
from rocwise.core.messages import Note
from rocwise.kernels.arrays import Bools, Floats, Ints

from . import numerals
from .decimal_marks import joined_texts, shown_mark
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
}
# Data often equal these, so a match is no evidence.
_ORDER_STATISTICS = ("median", "minimum", "maximum")
_NAMES = {
    "total": "total totals subtotal sum all overall summe gesamt somme suma totale итого 合計",
    "count": "n count number anzahl total",
    "mean": "mean means average avg m mittelwert moyenne media média promedio среднее 平均",
    "SD": "sd s.d. std stdev stddev standard standardabweichung écart-type",
    "SE": "se sem standard",
    "variance": "var variance",
    "median": "median",
    "minimum": "min minimum",
    "maximum": "max maximum",
}
_WORDS = {word for words in _NAMES.values() for word in words.split()}
# Nobody calls a subject or a study by one of these.
_SURE_NAMES = {"total", "totals", "grand total", "sum", "mean", "average", "median"}
_MOST_ROWS = 2**20  # of a spreadsheet
_MOST_NAMED, _MOST_UNNAMED, _MOST_COLUMNS, _FEWEST_ABOVE = 100, 8, 12, 2
# The chance that data would match as well: under the first they are not data, under the second
# they may not be.
_CERTAIN, _LIKELY = 1e-5, 1e-3
_CHANCE_OF_A_BREAK = 1e-2


def without_summaries(table: RawTable, request: Request) -> RawTable:
    """The table without its summary rows. Raises where a row may be one, and may not."""
    if not _FEWEST_ABOVE < len(table) <= _MOST_ROWS:
        return table
    named = _named_rows(table)
    labelled = [cells for name, cells in table.columns.items() if name in request.labels]
    if not named and any(cells.recurs(len(table) - 1) for cells in labelled):
        return table
    others = (name for name in table.columns if name not in request.labels)
    parsed = {x: _numbers(table.columns[x], request) for x in islice(others, _MOST_COLUMNS)}
    numbers = {name: values for name, values in parsed.items() if np.isfinite(values).any()}
    dropped = _confirmed(table, named, numbers)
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
        columns={x: cells.take(kept, emptied.get(x, ())) for x, cells in table.columns.items()},
        place=lambda row: table.place(int(kept[row])),
        notes=(*table.notes, note),
    )


def _numbers(cells: RawColumn, request: Request) -> Floats:
    """The cells that are numbers, with NaN for all others."""
    values = np.zeros(len(cells)) if cells.numbers is None else cells.numbers.astype(float)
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


def _named_rows(table: RawTable) -> dict[int, str]:
    """The rows with a statistic's name in a cell, where few rows have that cell."""
    named: dict[int, str] = {}
    for cells in (*table.margins, *islice(table.columns.values(), _MOST_COLUMNS)):
        counts = Counter(cells.texts)
        short = (x for x in counts if len(x) < 40 and not x[:1].isdigit())
        words = {x for x in islice(short, 10_000) if _meanings(x) and 3 * counts[x] <= len(table)}
        if words:
            rows = zip(cells.rows.tolist(), cells.texts, strict=True)
            named |= {row: text for row, text in rows if text in words}
    return named if len(named) <= _MOST_NAMED else {}


def _meanings(text: str) -> list[str]:
    """The statistics that a cell such as "Grand total:" names."""
    words = _WORDS.intersection(word.strip(":()") for word in text.casefold().split())
    return [name for name, names in _NAMES.items() if words and words.intersection(names.split())]


def _confirmed(table: RawTable, named: Mapping[int, str], numbers: Mapping[str, Floats]) -> Bools:
    """Which rows are named after a statistic, and hold it: of their section, or of all the data."""
    rows, dropped = np.arange(len(table)), np.zeros(len(table), bool)
    is_data = ~np.isin(rows, list(named))
    for row, text in sorted(named.items()):
        last = max(rows[is_data & (rows < row)], default=0)
        start = max((other for other in named if other < last), default=-1)
        held = [values for values in numbers.values() if not math.isnan(values[row])]
        for among in (is_data & (start < rows) & (rows < row), is_data):
            matches = [set(_matches(values[row], values[among])) for values in held]
            dropped[row] |= all(matches) and any(x.intersection(_meanings(text)) for x in matches)
        closing = not is_data[row:].any() and key(text).strip(":") in _SURE_NAMES
        if held and closing and not dropped[row]:
            raise InputError(
                f"On {table.place(row)} stands {quoted(text)}, but its numbers are not that of the "
                "rows above. If it is no data, delete it. If it is, give it another name."
            )
    return dropped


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
    data, statistics, chance = values[above], [], 1.0
    for value in values[last].tolist():
        # A value that the data hold too is no evidence, even where it is their rounded mean.
        telling = () if value in data else _STATISTICS.keys() - _ORDER_STATISTICS
        matches = [x for x in _matches(value, data) if x in telling or x in _ORDER_STATISTICS]
        if not matches:
            return None
        statistics.append(matches[0])
        if matches[0] in telling:
            spread = max(data.std(), abs(value - data.mean()))
            # Among values such as 5.13, 5.5 may be 5.50.
            place = min(map(_last_place, [value, *data[-20:].tolist()]))
            if matches[0] not in _matches(value, data, place):
                place = _last_place(value)
            chance *= min(place / spread, 1)
    if set(statistics) <= set(_ORDER_STATISTICS):
        return None
    apart = last[0] > above[-1] + 1 or last[0] in table.after_blanks
    return _Block(last.tolist(), statistics, chance * (_CHANCE_OF_A_BREAK if apart else 1))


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
