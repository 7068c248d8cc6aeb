"""Conditions keep the rows that pandas would, however the data come."""

import datetime
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rocwise as rw
from rocwise.analyses.plans import Plan
from rocwise.analyses.registry import ANALYSES
from rocwise.analyses.running import execute
from rocwise.files.conditions import conditions

STORED = Path(__file__).parent / "plans_v1"
ROC = {"truth": "y", "score": "x"}
LARGE = {"memory_limit": "250MB"}


@pytest.fixture(scope="module")
def frame():
    random, size = np.random.default_rng(0), 240
    y = np.arange(size) % 2
    columns = {
        "y": y,
        "x": random.normal(y).round(3),
        "Age (years)": random.integers(10, 30, size).astype(float),
        "Site": random.choice(["Leeds", "York", "Head and neck", None], size),
        "dose": random.choice([0.5, 0.7, 1.5], size).astype(np.float32),
        "seen": [datetime.date(2020, 1, 1) + datetime.timedelta(x) for x in range(size)],
        "fit": random.random(size) < 0.7,
        "n": random.integers(1, 4, size),
    }
    columns["Age (years)"][::17] = np.nan
    return pd.DataFrame(columns)


@pytest.fixture(
    scope="module",
    params=["frame", "csv", "semicolons", "xlsx", "parquet", "large csv", "large parquet"],
)
def analyse(request, frame, tmp_path_factory):
    kind = request.param.removeprefix("large ")
    path = tmp_path_factory.mktemp("where") / f"a.{kind.replace('semicolons', 'csv')}"
    typed = frame.assign(dose=frame.dose.astype(str).astype(float))
    {
        "frame": lambda: None,
        "csv": lambda: typed.to_csv(path, index=False),
        "semicolons": lambda: typed.to_csv(path, index=False, sep=";", decimal=","),
        "xlsx": lambda: typed.to_excel(path, index=False),
        "parquet": lambda: frame.to_parquet(path),
    }[kind]()
    data, own = frame if kind == "frame" else path, LARGE if kind != request.param else {}
    return lambda **options: rw.analyse("roc", data, **ROC | own | options)


def sizes(findings):
    curve = findings.curves["x"]
    return curve.auc.value, curve.n_positive, curve.n_negative


@pytest.mark.parametrize(
    ("where", "rule"),
    [
        ("Age (years) >= 18", lambda d: d["Age (years)"] >= 18),
        ("`Age (years)`≠18", lambda d: d["Age (years)"].notna() & (d["Age (years)"] != 18)),
        ('Site != "leeds"', lambda d: d.Site.isin(["York", "Head and neck"])),
        ("Site = Head and neck", lambda d: d.Site == "Head and neck"),
        ("dose >= 0.7 AND dose<1,5", lambda d: d.dose == np.float32(0.7)),
        ("dose == 0.70", lambda d: d.dose == np.float32(0.7)),
        (["x > -0.5", "x <= 1.25", "fit == true"], lambda d: (d.x > -0.5) & (d.x <= 1.25) & d.fit),
        ("seen < 2020-03-01", lambda d: d.index < 60),
        ("y >= 0 and n <> 2", lambda d: d.n != 2),
    ],
)
def test_the_rows_are_those_that_pandas_keeps(analyse, frame, where, rule):
    found, kept = analyse(where=where), frame[rule(frame)]
    assert sizes(found) == pytest.approx(sizes(rw.analyse("roc", kept, **ROC)))
    assert sum(x.count for x in found.provenance.excluded) == len(frame) - len(kept)


@pytest.mark.parametrize("counts", [None, "n"])
def test_each_subject_is_counted_under_the_first_condition_that_it_fails(analyse, frame, counts):
    found = analyse(where="Age (years) >= 18 and Site != Leeds", counts=counts)
    age, size = frame["Age (years)"], frame.n if counts else frame.n * 0 + 1
    assert [(x.reason, x.count) for x in found.provenance.excluded] == [
        ("Age (years) < 18", size[age < 18].sum()),
        ("Age (years) is missing", size[age.isna()].sum()),
        ("Site is Leeds", size[(age >= 18) & (frame.Site == "Leeds")].sum()),
        ("Site is missing", size[(age >= 18) & frame.Site.isna()].sum()),
    ]
    assert "where" in [note.code for note in found.provenance.notes]
    assert list(found.provenance.data) == [*filter(None, ["y", "x", counts])]


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("Sitte == Leeds", "no column 'Sitte'.*Did you mean 'Site'"),
        ("Site != Leds", "'Site' has no label 'Leds'. It has 3 labels"),
        ("n != 7", "'n' has no label '7'"),
        ("Site > 3", "where='Site > 3'.* number"),
        ("Site > Leeds", "'Leeds' is no number"),
        ("n < 2020-01-01", "is no date"),
        ("seen < 2020-02-30", "'2020-02-30' is no date"),
        ("n > 3 and x > 0", "leaves no row: 240 where n ≤ 3."),
    ],
)
def test_a_condition_that_cannot_be_meant_is_refused(analyse, where, message):
    with pytest.raises(rw.InputError, match=message):
        analyse(where=where)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Signs and symptoms==yes", [("Signs and symptoms", "==", "yes")]),
        ("'a<b' ≥ -1e3 and B = “<65”", [("a<b", ">=", "-1e3"), ("B", "==", "<65")]),
        (
            "a = 'x and y > 2' and Crohn's != no",
            [("a", "==", "x and y > 2"), ("Crohn's", "!=", "no")],
        ),
        ("open('f') == 1", [("open('f')", "==", "1")]),
    ],
)
def test_parsing(text, expected):
    assert [(x.column, x.sign, x.value) for x in conditions([text])] == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        *((x, "no plain comparison") for x in ("", "Age", "Age >", "Age => 18", "18 < Age < 65")),
        *((x, "join only by 'and'") for x in ("a == 1 or a == 2", "a in (1, 2)")),
        ("a > 1 & b > 2", "no plain comparison"),
        ("Age > 1,500", "reads two ways"),
    ],
)
def test_other_text_is_refused_before_any_file_is_read(text, message):
    with pytest.raises(rw.InputError, match=message):
        rw.analyse("roc", "nowhere.csv", **ROC, where=text)


@pytest.fixture(params=[{}, LARGE], ids=["memory", "large"])
def of_lines(request, tmp_path):
    def analyse(lines, where, **options):
        (tmp_path / "a.csv").write_text("\n".join(lines.split()))
        return rw.analyse("roc", tmp_path / "a.csv", **ROC, **request.param, where=where, **options)

    return analyse


def test_the_cells_of_excluded_rows_stop_nothing(of_lines):
    lines = "y,x,site,age 1,3,a,40 0,1,a,50 1,2,a,45 unsure,clotted,b,unknown 0,-999,b,old 0,9,c,9"
    assert sizes(of_lines(lines, "site != b and age > 18 and site != c")) == (1, 2, 1)
    with pytest.raises(rw.InputError, match=r"On line 5 .*'x' is 'clotted'"):
        of_lines(lines.replace("1,3,a", "1,3,c"), "site != c")


def test_a_bad_date_or_number_counts_only_where_it_is_compared(of_lines):
    lines = "y,x,site,seen 1,3,a,2020-01-02 0,1,a,2020-01-03T10:00 0,2,a,2021-01-01 1,0,b,never"
    assert sizes(of_lines(lines, "site == a and seen <= 2020-01-03")) == (1, 1, 1)
    frame = {"y": [1, 0, 0], "x": [2, 1, "clotted"], "age": [40, 50, "old"], "site": [*"aab"]}
    assert sizes(rw.analyse("roc", frame, **ROC, where="site == a and age > 18")) == (1, 1, 1)
    with pytest.raises(rw.InputError, match="does not hold only numbers"):
        rw.analyse("roc", frame, **ROC, where="age > 18")


def test_the_decimal_mark_of_excluded_rows_still_holds(of_lines):
    lines = "y;x;site 0;12,5;b 0;1,500;a 1;2,250;a 1;3;a"
    assert of_lines(lines, "site == a").curves["x"].thresholds.compressed().tolist() == [
        3,
        2.25,
        1.5,
    ]


def test_a_code_for_a_missing_value_does_not_pass_as_a_number(of_lines):
    lines = "y,x,age " + " ".join(f"{i % 2},{i},{40 + i}" for i in range(12)) + " 1,3,999 0,4,999"
    with pytest.raises(rw.InputError, match="na=999"):
        of_lines(lines, "age >= 18")
    assert of_lines(lines, "age >= 18", na=999).provenance.excluded[0].reason == "age is missing"
    assert sizes(of_lines(lines, "age >= 18 and age < 120"))[1:] == (6, 6)


def test_limits_percentages_grades_and_quoted_codes(of_lines):
    lines = "y,x,crp,ef,dip,code 0,1,<0.5,30%,neg,007 1,2,<0.5,45%,2+,7 0,3,4,50%,1+,7 "
    lines += "1,4,9,60%,2+,8 0,5,1,55%,neg,8"

    def lost(where, **options):
        return sum(x.count for x in of_lines(lines, where, **options).provenance.excluded)

    assert lost("crp >= 0.5") == lost("ef > 45%") == lost("crp != '<0.5'") == 2
    assert lost("dip >= 1+", order=["neg", "1+", "2+"]) == 2
    assert (lost("code != '007'"), lost("code != 7")) == (1, 3)
    for where, message in (("crp > 0.2", "may or may not"), ("ef > 45", "Write 45%")):
        with pytest.raises(rw.InputError, match=message):
            lost(where)


@pytest.mark.parametrize("name", sorted(ANALYSES.keys() - {"detection", "sample-size"}))
def test_every_analysis_of_rows_takes_conditions(name, tmp_path):
    plan = Plan.load(STORED / f"{name}.toml")
    header, *lines = Path(plan.source.file[0]).read_text().splitlines()
    mark = ";" if ";" in header else ","
    rows = [f"{header}{mark}use", mark.join(["?"] * (header.count(mark) + 1) + ["no"])]
    (tmp_path / "a.csv").write_text("\n".join([*rows, *(f"{x}{mark}yes" for x in lines)]))
    source = replace(plan.source, file=(str(tmp_path / "a.csv"),), where=("use == yes",))
    replace(plan, source=source, sha256=()).save(tmp_path / "a.toml")
    assert rw.run(tmp_path / "a.toml").to_dict() == execute(plan).to_dict()


def test_the_long_form_counts_subjects(frame):
    long = frame.assign(z=-frame.x).reset_index().melt(["index", "y", "n"], ["x", "z"])
    layout = {"truth": "y", "score": "value", "model": "variable", "id": "index"}
    (lost,) = rw.analyse("roc", long, **layout, where="n > 1").provenance.excluded
    assert lost.count == np.sum(frame.n == 1)


def test_conditions_apply_to_the_sample_sheet(frame, tmp_path):
    named = frame[:40].rename(index="s{}".format).rename_axis("id")
    named.to_csv(tmp_path / "sheet.csv")
    named[["x", "n"]].T.rename_axis("gene").to_csv(tmp_path / "genes.csv")
    layout = {"truth": "y", "samples": str(tmp_path / "sheet.csv"), "id": "id"}
    found = rw.analyse("screen", tmp_path / "genes.csv", **layout, where="fit == true")
    expected = rw.analyse("screen", named[named.fit], truth="y", feature=["x", "n"])
    assert found.to_pandas().equals(expected.to_pandas())
    assert found.provenance.excluded[0].count == np.sum(~named.fit)


def test_conditions_are_refused_where_rows_are_no_subjects(cli, frame):
    with pytest.raises(rw.InputError, match="where= cannot apply"):
        rw.analyse("roc", frame, cases="x", controls="dose", where="n > 0")
    run = cli("table", "--tp", 1, "--fn", 2, "--fp", 3, "--tn", 4, "--where", "n > 0")
    assert (run.code, "--where cannot apply" in run.err) == (2, True)


def test_the_command_says_what_was_excluded(cli):
    words = ["--truth", "state", "--positive", "ill", "--score", "a"]
    run = cli("roc", STORED / "study.csv", *words, "--where", "age>0", "--where", "site = north")
    assert "Note: Excluded before the analysis: 36 where site is not north." in run.err


def test_a_subset_keeps_gaps_and_limits(tmp_path):
    (tmp_path / "a.csv").write_text("x,site\n<0.1,a\n<0.5,b\nNA,a\n3,a\n4,c\n")
    data = rw.read(tmp_path / "a.csv", ["x"], where="site != c")
    part = data.subset(np.array([True, False, True, True]))
    assert part.left_out(["x"]) == {"x is NA": 1}
    assert part.limits("x") == {part["x"][0]: "<0.1"}
