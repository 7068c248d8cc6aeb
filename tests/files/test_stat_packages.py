import sys

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import rocwise as rw
from rocwise import InputError

LABELS = {"outcome": {1: "Good", 2: "Poor", 9: "Lost"}, "grade": {1: "Low", 2: "High"}}


@pytest.fixture
def spss(tmp_path):
    frame = pd.DataFrame(
        {
            "outcome": [1, 2, 9, np.nan],
            "score": [0.5, -99, 1.234, 2],
            "grade": [1, 2, 2, 1],
            "site": ["A", "?", "B", ""],
        }
    )
    missing = {"outcome": [9], "score": [{"lo": -100, "hi": -90}], "site": ["?"]}
    path = tmp_path / "study.sav"
    pyreadstat.write_sav(frame, path, variable_value_labels=LABELS, missing_ranges=missing)
    return path


def test_value_labels_and_declared_missing_codes_are_honoured(spss):
    data = rw.read(spss, ["OUTCOME", "score", "grade", "site"], numeric=["grade"])
    assert data["OUTCOME"].tolist() == ["Good", "Poor", None, None]
    assert data["grade"].tolist() == [1, 2, 2, 1]
    assert data["site"].tolist() == ["A", None, "B", None]
    np.testing.assert_array_equal(data["score"], [0.5, np.nan, 1.234, 2])
    assert data.left_out(["OUTCOME", "score"]) == {
        "OUTCOME is declared missing (9: Lost)": 1,
        "OUTCOME is empty": 1,
        "score is declared missing (-99)": 1,
    }


def test_a_label_may_be_named_by_its_code(spss):
    data = rw.read(spss, ["outcome"])
    assert {data.label("outcome", typed) for typed in ("poor", "2", "2.0")} == {"Poor"}
    with pytest.raises(InputError, match=r"'Good' \(code 1\) and 'Poor' \(code 2\)"):
        data.label("outcome", "3")


@pytest.mark.parametrize("version", [12, 15])
def test_statas_lettered_missing_values_are_missing(tmp_path, version):
    frame = pd.DataFrame({"outcome": [1, 2, 1], "score": [0.5, "a", 2.5]})
    path = tmp_path / "study.dta"
    pyreadstat.write_dta(
        frame,
        path,
        version=version,
        variable_value_labels={"outcome": LABELS["outcome"]},
        missing_user_values={"score": ["a"]},
    )
    data = rw.read(path, ["outcome", "score"])
    assert data["outcome"].tolist() == ["Good", "Poor", "Good"]
    assert data.missing["score"] == {"declared missing (.a)": 1}


def test_sas_transport_is_read(tmp_path):
    pyreadstat.write_xport(pd.DataFrame({"SCORE": [0.5, np.nan]}), tmp_path / "study.xpt")
    np.testing.assert_array_equal(rw.read(tmp_path / "study.xpt", "score")["score"], [0.5, np.nan])


def test_without_the_extra_the_message_names_it(spss, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyreadstat", None)
    with pytest.raises(InputError, match=r"pip install .*\[stats\]"):
        rw.read(spss, ["score"])
