import zipfile
from datetime import datetime

import numpy as np
import openpyxl
import pytest

import rocwise as rw
from rocwise import InputError
from rocwise.files import size_limits

TABLE = [["outcome", "score"], ["Good", 0.13], ["Poor", 1.5e-12]]
COLUMNS = ["outcome", "score"]


@pytest.fixture
def save(tmp_path):
    def save(edit=lambda book: None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        edit(book)
        book.save(tmp_path / "study.xlsx")
        return tmp_path / "study.xlsx"

    return save


def test_the_sheet_and_header_are_found_from_the_names(save):
    rows = [["Study"], [], *([None, *row] for row in [TABLE[0], [None, "µg/L"], *TABLE[1:]])]
    data = rw.read(save(Notes=[["outcome", "at six months"]], Empty=[], Data=rows), COLUMNS)
    assert data["score"].tolist() == [0.13, 1.5e-12]
    assert data.notes == (
        "The table is on the sheet 'Data'.",
        "The header is on row 3; what is above it was skipped.",
        "A row of units under the header was skipped: 'µg/L'.",
    )


def test_two_sheets_that_fit_need_a_choice(save):
    path = save(May=TABLE, June=TABLE[:2])
    with pytest.raises(InputError, match=r"'May' and 'June' .* sheet='May'"):
        rw.read(path, COLUMNS)
    assert [rw.read(path, COLUMNS, sheet=s).n_read for s in ("june", 1, "2")] == [1, 2, 1]
    with pytest.raises(InputError, match=r"no sheet 'July' .* 'May' and 'June'"):
        rw.read(path, COLUMNS, sheet="July")


def test_an_unknown_name_is_matched_on_the_nearest_sheet(save):
    with pytest.raises(InputError, match=r"sheet 'Data' .* mean 'score'"):
        rw.read(save(Notes=[["About"]], Data=TABLE), ["outcome", "scor"])


def test_a_hidden_sheet_is_read_only_when_named(save):
    path = save(lambda book: setattr(book["Old"], "sheet_state", "hidden"), A=TABLE, Old=TABLE[:2])
    assert [rw.read(path, COLUMNS, sheet=sheet).n_read for sheet in (None, "Old")] == [2, 1]


def test_stored_numbers_and_typed_text_share_a_column(save):
    cells = [(1, 1.234), (True, "0,14"), ("0", "<0,01"), (False, "#DIV/0!"), (1.0, None), (0, 2)]
    data = rw.read(save(Data=[COLUMNS, *cells]), COLUMNS, labels=["outcome"])
    assert data["outcome"].tolist() == [1, 1, 0, 0, 1, 0]
    np.testing.assert_allclose(data["score"], [1.234, 0.14, 0.01, np.nan, np.nan, 2])
    assert data.missing["score"] == {"#DIV/0!": 1, "empty": 1}


def test_a_score_that_became_a_date_is_an_error(save):
    with pytest.raises(InputError, match=r"row 4 .*'score' is '2020-05-01'"):
        rw.read(save(Data=[*TABLE, ["Poor", datetime(2020, 5, 1)]]), COLUMNS)


def test_a_merged_cell_counts_in_each_of_its_rows(save):
    path = save(lambda book: book["Data"].merge_cells("A3:A4"), Data=[*TABLE, [None, 2]])
    data = rw.read(path, COLUMNS)
    assert data["outcome"].tolist() == ["Good", "Poor", "Poor"]
    assert "merged" in data.notes[0]


def test_a_sideways_table_is_found_among_sheets(save):
    path = save(Notes=[["About"]], Data=list(zip(*TABLE, strict=True)))
    assert rw.read(path, COLUMNS, transpose=True)["score"].tolist() == [0.13, 1.5e-12]


@pytest.mark.parametrize("corner", ["XFD1048576", "XFD20"])
def test_a_stray_cell_in_the_far_corner_is_refused(save, monkeypatch, corner):
    monkeypatch.setattr(size_limits, "SHEET_CELLS", 10**5)
    path = save(lambda book: book["Data"].__setitem__(corner, 1), Data=TABLE)
    with pytest.raises(InputError, match="limit"):
        rw.read(path, COLUMNS)


def test_a_workbook_that_unpacks_past_the_limit_is_refused(save, monkeypatch):
    path = save(Data=[*TABLE] * 500)
    monkeypatch.setattr(size_limits, "WORKBOOK_BYTES", 2 * path.stat().st_size)
    with pytest.raises(InputError, match=r"unpacks to .* bytes, and the limit is"):
        rw.read(path, COLUMNS)


def test_opendocument_is_read(tmp_path):
    def cell(value):
        kind = "string" if isinstance(value, str) else "float"
        stored = f' office:value="{value}"' * (kind == "float")
        text = f"<text:p>{value}</text:p>"
        return f'<table:table-cell office:value-type="{kind}"{stored}>{text}</table:table-cell>'

    rows = "".join(f"<table:table-row>{''.join(map(cell, r))}</table:table-row>" for r in TABLE)
    with zipfile.ZipFile(tmp_path / "study.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert rw.read(tmp_path / "study.ods", COLUMNS)["score"].tolist() == [0.13, 1.5e-12]
