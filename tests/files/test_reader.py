import pickle
import subprocess
import sys

import numpy as np
import pytest

import rocwise as rw
from rocwise import InputError
from rocwise.files import size_limits

STUDY = "id,outcome,score,grade\n1,Good,0.1,1\n2,,NA,2\n3,Poor,NA,\n4,Poor,0.9,\n5,Good,0.3,3\n"


@pytest.fixture
def study(write):
    return rw.read(write(STUDY), ["outcome", "score", "grade"])


def test_each_row_is_left_out_for_exactly_one_reason(study):
    assert study.left_out(study) == {"outcome is empty": 1, "score is NA": 1, "grade is empty": 1}
    assert study.left_out(["score"]) == {"score is NA": 2}
    assert study.n_read == sum(study.left_out(study).values()) + len(study.to_pandas().dropna())


def test_a_dataset_is_frozen_and_picklable(study):
    with pytest.raises(ValueError, match="read-only"):
        study["score"][0] = 1
    assert pickle.loads(pickle.dumps(study)).missing == study.missing
    assert repr(study) == "Dataset of 5 rows: 'outcome', 'score' and 'grade'"


def test_data_frames_keep_types_and_gaps(study):
    assert study.to_polars().rows()[1:3] == [(None, None, 2), ("Poor", None, None)]
    frame = study.to_pandas()
    assert frame.isna().sum().tolist() == [1, 2, 2]
    assert frame["grade"].dtype == "Int64"


def test_standard_input_is_read_and_a_small_file_loads_no_large_library():
    code = (
        "import sys, rocwise as rw; print(rw.read('-', ['score'])['score'][0], "
        "{'duckdb', 'pandas', 'pyarrow', 'scipy', 'python_calamine'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", code], input=STUDY, text=True, capture_output=True)
    assert run.stdout == "0.1 set()\n"


def test_several_files_are_read_end_to_end_by_name(write, tmp_path):
    first, second = write("y,s\n0,1\n", "a.csv"), write("Title\nS,Y\n2.5,1\n", "b.csv")
    for path in (tmp_path / "*.csv", [first, second]):
        data = rw.read(path, ["y", "s"])
        assert (data["y"].tolist(), data["s"].tolist()) == ([0, 1], [1, 2.5])
    write("y,s\n1,2\n1,high\n", "c.csv")
    with pytest.raises(InputError, match=r"line 3 of .*c\.csv"):
        rw.read(tmp_path / "*.csv", ["s"], numeric=["s"])
    with pytest.raises(InputError, match="given twice"):
        rw.read([first, tmp_path / "*.csv"], ["y"])
    with pytest.raises(InputError, match="one layout"):
        rw.read([first, write("y,t\n0,1\n", "d.csv")], ["y"], rest=True)


def test_rest_reads_every_other_column_and_keeps_repeated_names_apart(write):
    data = rw.read(write(",Y,g,g,G,\ns1,0,1.5,2,3,\ns2,1,4.5,5,6,\n"), ["y"], rest=True)
    assert list(data) == ["y", "column 1", "g", "g (column 4)", "G"]
    assert [data[name][1] for name in data] == [1, "s2", 4.5, 5, 6]


@pytest.mark.parametrize("corner", ["gene\t", "\t", ""])
def test_features_in_rows_are_turned(write, corner):
    text = f"Title\n{corner}s1\ts2\ts3\nclass\tA\tB\tA\ng1\t1,5\t2\t3\n\ng2\t4\tNA\t6\n"
    data = rw.read(write(text), ["class"], rest=True, transpose=True)
    expected = [["A", "B", "A"], ["s1", "s2", "s3"], [1.5, 2, 3], [4, None, 6]]
    assert [values.tolist() for values in data.values()] == expected


def test_a_fault_in_a_turned_table_names_its_column_and_feature(write):
    with pytest.raises(InputError, match=r"column 3 of .*'g1' is 'x'"):
        rw.read(write("gene,s1,s2,s3\ng1,1,x,3\n"), rest=True, transpose=True)
    with pytest.raises(InputError, match="3 fields on line 3"):
        rw.read(write("gene,s1,s2,s3\ng1,1,2,3\ng2,1,2\ng3,1,2,3\n"), rest=True, transpose=True)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sheet": "Data"}, "sheet= does not apply"),
        ({"decimal": ";"}, "decimal mark is"),
        ({"numeric": ["age"]}, "not among the columns"),
        ({"numeric": ["score"], "labels": ["score"]}, "both as numbers and as labels"),
    ],
)
def test_an_option_that_cannot_apply_raises(write, options, message):
    with pytest.raises(InputError, match=message):
        rw.read(write(STUDY), ["score"], **options)


def test_what_is_not_a_table_file_says_what_it_is(write, tmp_path):
    noise = tmp_path / "noise.bin"
    noise.write_bytes(np.random.default_rng(0).bytes(4000))
    cases = {
        tmp_path / "absent.csv": "no file",
        tmp_path: "is a folder",
        "scheme://study.csv": "is a URL",
        write("<html><table>", "export.xls"): "is a web page",
        write('{"score": 1}', "a.json"): "is JSON",
        write("PK\x03\x04 cut short", "a.xlsx"): "cannot be read as a workbook",
        write("PAR1\x15 cut short", "a.parquet"): "cannot be read as Parquet",
        write("$FL2 cut short", "a.sav"): "cannot be read as a file of SPSS",
        noise: "does not look like text",
    }
    for path, message in cases.items():
        with pytest.raises(InputError, match=message):
            rw.read(path, ["score"])


def test_too_many_columns_are_refused(write, monkeypatch):
    monkeypatch.setattr(size_limits, "COLUMNS", 3)
    with pytest.raises(InputError, match="has 4 columns, and the limit is 3"):
        rw.read(write(STUDY), ["score"])


def test_a_feature_that_reads_two_ways_takes_the_mark_of_the_others(write):
    data = rw.read(write("y\tg1\tg2\n0\t0.5\t5.123\n1\t2.25\t7\n"), ["y"], rest=True)
    assert (data["g2"].tolist(), data.notes) == ([5.123, 7], ())
