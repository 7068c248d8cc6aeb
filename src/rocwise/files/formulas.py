"""The formulas of an xlsx sheet that no spreadsheet has calculated.

A program that writes a formula leaves it without a value, or gives it 0 and asks for a calculation
on opening. The reader of workbooks sees only values, so this looks at the sheet's XML.
"""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_ADDRESS = re.compile("([A-Z]+)([0-9]+)")


def uncalculated(path: Path, sheet: str) -> list[tuple[int, int]]:
    """The row and column, from 0, of each such formula. Other formats have none."""
    if not zipfile.is_zipfile(path):
        return []
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" not in archive.namelist():
            return []
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        content = archive.read(_part(archive, book, sheet))
    if not _FORMULA.search(content):
        return []
    cells = ElementTree.fromstring(content).iterfind(".//{*}c[{*}f]")
    values = {cell: cell.findtext("{*}v") or "" for cell in cells}
    asks = any(x.get("fullCalcOnLoad") in ("1", "true") for x in book.iterfind("{*}calcPr"))
    if not (asks and set(values.values()) <= {"", "0"}):
        values = {cell: "" for cell, text in values.items() if not text and cell.get("t") != "str"}
    addresses = (_ADDRESS.fullmatch(cell.get("r", "")) for cell in values)
    return [(int(found[2]) - 1, _column(found[1])) for found in addresses if found]


def _part(archive: zipfile.ZipFile, book: ElementTree.Element, sheet: str) -> str:
    """The archive's member that holds the sheet of this name."""
    entry = next(x for x in book.iterfind("{*}sheets/{*}sheet") if x.get("name") == sheet)
    link = next(value for name, value in entry.items() if name.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(x.attrib["Target"] for x in links if x.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _column(letters: str) -> int:
    return sum((ord(x) - 64) * 26**power for power, x in enumerate(reversed(letters))) - 1
