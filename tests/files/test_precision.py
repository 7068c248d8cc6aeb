import math
import re
import struct

import duckdb
import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
import xlsxwriter

import rocwise as rw
from rocwise import InputError
from rocwise.files import stack_classes
from rocwise.files.precision import from_truncated, widened, widened_sql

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


def singles(path, **columns):
    pd.DataFrame(columns, dtype="float32").to_parquet(path)
    return path


def test_a_float32_widens_to_the_decimal_that_it_prints_as():
    bits = np.random.default_rng(0).integers(80 << 23, 170 << 23, 20_000, np.uint32)
    stored = np.r_[bits.view("f4"), np.float32([-0.7, 0, 6701.65625, 2**24, np.inf])]
    printed = [float(str(x)) for x in stored]
    assert widened(stored).tolist() == printed
    with duckdb.connect() as connection:
        rows = connection.from_df(pd.DataFrame({"x": stored})).select(widened_sql("x")).fetchall()
    assert [x for (x,) in rows] == printed


@pytest.mark.parametrize("options", [(), ("--memory-limit", "500MB")])
def test_a_threshold_means_the_same_in_files_of_both_float_types(cli, tmp_path, options):
    rows = {"y": [1, 1, 0, 0], "s": [0.7, 0.7, 0.7, 0.6]}
    pd.DataFrame(rows).to_parquet(tmp_path / "b.parquet")
    files = singles(tmp_path / "a.parquet", **rows), tmp_path / "b.parquet"
    run = cli("table", *files, "--truth", "y", "--score", "s", "--threshold", "0.7", *options)
    assert re.search(r"Test positive +4 +2 +6\n +Test negative +0 +2 +2\n", run.out)


@pytest.mark.parametrize(
    ("cells", "expected"), [("0.7\n0.1", [0.7, 0.1]), ("<0.6", [math.nextafter(0.6, 0)])]
)
def test_a_float32_beside_text_is_the_decimal_that_it_prints_as(tmp_path, write, cells, expected):
    files = [singles(tmp_path / "a.parquet", s=[0.7, 0.6]), write(f"s\n{cells}\n")]
    assert rw.read(files, ["s"])["s"].tolist() == [0.7, 0.6, *expected]


@pytest.mark.parametrize("controls", [[0.7, 0.1], ["0.7", "<0.1"]])
def test_float32_cases_tie_with_controls_of_another_type(tmp_path, controls):
    frame = pd.DataFrame({"ill": np.float32([0.7, 0.9]), "well": controls})
    frame.to_parquet(path := tmp_path / "a.parquet")
    stacked = stack_classes(rw.read(path, ["ill", "well"]), "ill", "well")
    assert stacked["score"][:3].tolist() == [0.7, 0.9, 0.7]


def test_a_float32_label_is_named_as_it_prints(tmp_path):
    data = rw.read(singles(tmp_path / "a.parquet", dose=[0.7, 0.1]), ["dose"])
    assert data.label("dose", "0.7") == np.float32(0.7)
