"""SPSS, Stata and SAS files, with their value labels and declared missing codes."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from rocwise.core.errors import InputError
from rocwise.core.extras import require
from rocwise.core.messages import Setting

from . import precision
from .header import locate
from .paths import InputFile
from .raw_table import RawColumn, RawTable, as_text
from .request import Request
from .text_normalization import tidy

# Each format's reader in pyreadstat, and whether it can keep declared missing codes apart.
_READERS = {
    "SPSS": ("read_sav", True),
    "Stata": ("read_dta", True),
    "SAS": ("read_sas7bdat", True),
    "SAS transport": ("read_xport", False),
}


def read_statistical(source: InputFile, request: Request, kind: str) -> RawTable:
    """The columns of a file of one of these kinds."""
    request.refuse(source, f"a file of {kind}", "sheet", "transpose")
    _, described = _load(source, request, kind, metadataonly=True)
    names = [name or "" for name in described.column_names]
    positions, notes = locate(names, request, source.name)
    data, described = _load(
        source, request, kind, usecols=[names[p] for p in set(positions.values())]
    )
    columns = {
        name: _cells(data[names[p]], names[p], described, kind) for name, p in positions.items()
    }
    return RawTable(columns, source.place, notes)


def _load(source: InputFile, request: Request, kind: str, **options: Any) -> Any:
    pyreadstat = require("pyreadstat", "stats", f"{source.name}, a file of {kind},")
    reader, declares_missing = _READERS[kind]
    if declares_missing:
        options["user_missing"] = True
    try:
        return getattr(pyreadstat, reader)(
            source.path, encoding=request.encoding, output_format="dict", **options
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError) as error:
        raise InputError(
            f"{source.name} cannot be read as a file of {kind} ({error}). Save it again, or as "
            "CSV. If its text is at fault, name the encoding, as in ",
            Setting("encoding", "cp1252"),
            ".",
        ) from None


def _as_typed(values: list[Any], name: str, described: Any, kind: str) -> list[Any]:
    """The values, with any that were stored in under eight bytes as the decimals they stand for."""
    n_bytes = described.variable_storage_width.get(name, 8)
    truncated = kind.startswith("SAS") and n_bytes < 8
    if not truncated and described.readstat_variable_types.get(name) != "float":
        return values
    stored = [x for x in set(values) if isinstance(x, float) and math.isfinite(x)]
    if truncated:
        restore = precision.from_truncated(n_bytes, hexadecimal=kind == "SAS transport")
        decimals = [*map(restore, stored)]
    else:
        decimals = precision.widened(np.array(stored, np.float32)).tolist()
    typed = dict(zip(stored, decimals, strict=True))
    return [typed.get(value, value) for value in values]


def _cells(stored: Any, name: str, described: Any, kind: str) -> RawColumn:
    values = stored if isinstance(stored, list) else stored.tolist()
    values = _as_typed(values, name, described, kind)
    ranges = [(span["lo"], span["hi"]) for span in described.missing_ranges.get(name, ())]
    # Stata's .a to .z and SAS's .A to .Z arrive as bare letters.
    letters = {letter: f".{letter}" for letter in described.missing_user_values.get(name, ())}
    declared = dict(letters)
    for value in set(values) - {None} if ranges else ():
        if any(low <= value <= high for low, high in ranges):
            declared[value] = tidy(as_text(value))
    # A system-missing value arrives as None or as NaN.
    cells = RawColumn.of(
        [declared.get(value, value) if value == value else None for value in values]
    )
    labels = {
        letters.get(code, tidy(as_text(code))): tidy(label)
        for code, label in described.variable_value_labels.get(name, {}).items()
        if tidy(label)
    }
    return replace(cells, value_labels=labels, declared_missing=frozenset(declared.values()))
