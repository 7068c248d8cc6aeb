import struct

import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import rocwise as rw
from rocwise import InputError
from rocwise.files.precision import from_truncated

TYPED = [0.7, 0.1, -12.35, 1234.5, 0.0]


def test_a_double_that_sas_cut_short_is_restored():
    cut = [struct.unpack(">d", struct.pack(">d", x)[:4] + bytes(4))[0] for x in TYPED]
    assert cut[0] < 0.7
    assert [*map(from_truncated(4, hexadecimal=False), cut)] == TYPED


def test_short_numbers_of_a_transport_file_are_restored(tmp_path):
    path = tmp_path / "a.xpt"
    pyreadstat.write_xport(pd.DataFrame({"x": TYPED * 4}), path, file_format_version=5)
    content = bytearray(path.read_bytes())
    # The one variable's description holds its length, and the values follow the last header.
    content[content.index(b"NAMESTR HEADER") - 20 + 80 + 5] = 4
    start = content.index(b"OBS     HEADER") - 20 + 80
    content[start:] = b"".join(content[start + 8 * row :][:4] for row in range(20))
    path.write_bytes(content)
    assert pyreadstat.read_xport(path)[0].x[0] < 0.7
    assert rw.read(path, ["x"])["x"].tolist() == TYPED * 4


def workbook(path, write):
    with xlsxwriter.Workbook(path) as book:
        book.add_worksheet("Notes")
        sheet = book.add_worksheet("Data")
        sheet.write_row(0, 0, ["y", "s", "other"])
        for row in range(1, 4):
            sheet.write(row, 0, row % 2)
            write(sheet, row)
    return path


def test_a_formulas_rounding_error_is_dropped_as_the_spreadsheet_does(tmp_path):
    values = [0, 1 - 0.9, 0.1 + 0.2, 1 / 3]
    path = workbook(
        tmp_path / "a.xlsx", lambda s, row: s.write_formula(row, 1, "=A2", None, values[row])
    )
    assert rw.read(path, ["s"])["s"].tolist() == [0.1, 0.3, 1 / 3]


@pytest.mark.parametrize("writer", ["xlsxwriter", "openpyxl"])
def test_formulas_that_were_never_calculated_are_an_error(tmp_path, writer):
    path = workbook(tmp_path / "a.xlsx", lambda sheet, row: sheet.write(row, 1, f"=A{row + 1}*2"))
    if writer == "openpyxl":  # which keeps no value at all
        openpyxl.load_workbook(path).save(path)
    with pytest.raises(InputError, match=r"row 2 of the sheet 'Data'.*'s' is a formula"):
        rw.read(path, ["y", "s"])
    assert rw.read(path, ["y"])["y"].tolist() == [1, 0, 1]


def test_a_formula_that_gave_zero_is_a_zero(tmp_path):
    path = workbook(
        tmp_path / "a.xlsx", lambda s, row: s.write_formula(row, 1, "=A2", None, row - 1)
    )
    assert rw.read(path, ["s"])["s"].tolist() == [0, 1, 2]
