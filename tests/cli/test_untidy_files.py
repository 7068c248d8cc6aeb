"""Files that are easily misread give the right answer, or a question whose remedy leads to it."""

import re
import shlex
from html import unescape
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rocwise as rw

FAULTS = Path(__file__).parent.parent / "faults"
COLUMNS = ("--truth", "y", "--score", "s")


def advice(run):
    """Each run of options with values that an error suggests."""
    assert run.code == 2, run.out
    option = r"--[a-z-]+ (?:'[^']*'|-?[0-9]+)"
    return [shlex.split(found) for found in re.findall(f"{option}(?: {option})*", run.err)]


def auc(run):
    (curve,) = run.json["curves"].values()
    return curve["auc"]["value"]


def cells(run):
    return [run.only[cell] for cell in ("tp", "fn", "fp", "tn")]


@pytest.mark.parametrize("name", ["stata_float.dta", "stata_float.csv"])
@pytest.mark.parametrize(
    ("threshold", "table"), [("0.7", [15, 5, 10, 10]), (">0.7", [5, 15, 0, 20])]
)
def test_a_stata_float_reaches_the_threshold_that_it_prints_as(cli, name, threshold, table):
    assert cells(cli("table", FAULTS / name, *COLUMNS, "--threshold", threshold, "--json")) == table


@pytest.mark.parametrize(
    ("name", "design", "specificity"),
    [
        ("counts_thousands.csv", ("--counts", "n"), 0.95),
        ("weights_thousands.csv", ("--weights", "w"), pytest.approx(0.999, abs=5e-4)),
    ],
)
def test_grouped_counts_and_weights_are_asked_about(cli, name, design, specificity):
    command = ("table", FAULTS / name, "--truth", "y", "--predicted", "s", *design, "--json")
    point, _ = advice(cli(*command))
    found = cli(*command, *point)
    assert found.only["specificity"]["value"] == specificity
    assert "--counts" not in design or sum(cells(found)) == 50_000


def test_means_and_totals_under_a_table_are_no_data(cli):
    found = cli("roc", FAULTS / "summary_rows.xlsx", "--cases=ill", "--controls=well", "--json")
    data = pd.read_excel(FAULTS / "summary_rows.xlsx")[:20]
    wins = [(a > b) + (a == b) / 2 for a in data.ill for b in data.well]
    assert auc(found) == pytest.approx(sum(wins) / 400)
    assert "Skipped 3 rows" in found.err
    for named in ([], ["--study", "study"]):
        assert "of 5 studies" in cli("meta", FAULTS / "meta_total.csv", *named).out


@pytest.mark.parametrize("how", [(), ("--memory-limit", "500MB")])
@pytest.mark.parametrize(
    ("name", "message"),
    [("stray_quote.csv", "A quote on line 7"), ("mixed_marks.csv", "could be 5.13 or 5130")],
)
def test_what_cannot_be_read_one_way_is_refused(cli, name, message, how):
    found = cli("roc", FAULTS / name, *COLUMNS, *how)
    assert (found.code, message in found.err) == (2, True)


@pytest.mark.parametrize(
    "file", ["labelled_999.sav", "sentinel.csv", "sentinel.csv --memory-limit 500MB"]
)
def test_a_code_far_from_the_values_is_asked_about(cli, file):
    name, *how = file.split()
    command = ("roc", FAULTS / name, *COLUMNS, *how, "--json")
    missing, measured = advice(cli(*command))
    assert auc(cli(*command, *missing)) == pytest.approx(0.912, abs=5e-4)
    assert auc(cli(*command, *measured)) == pytest.approx(0.834, abs=5e-4)


def test_row_numbers_are_no_feature(cli):
    path = FAULTS / "screen_index.csv"
    assert "Screen of 2 features" in cli("screen", path, "--truth", "y").out
    frame = pd.read_csv(path)
    for table in (frame, frame.rename(columns={"Unnamed: 0": "case"})):
        assert rw.screen("y", data=table).names == ("a", "b")
        assert rw.screen(table.y, table.drop(columns="y")).names == ("a", "b")
    assert rw.screen("y", ["Unnamed: 0"], data=frame).auc.tolist() == [1]


def test_subjects_who_recur_across_folds_are_asked_about(cli):
    command = ("cv", FAULTS / "cv_repeats.csv", *COLUMNS, "--fold", "ff")
    (repeat,) = advice(cli(*command))
    assert "0.790 (95% CI 0.617 to 0.882)" in cli(*command, *repeat, "--parameters", 10).out


def test_recurring_subjects_are_found_in_a_frame_whatever_their_column_is_called():
    frame = pd.read_csv(FAULTS / "cv_repeats.csv").rename(columns={"id": "who"}).drop(columns="rep")
    with pytest.raises(rw.InputError, match="cluster='who'"):
        rw.cross_validated("y", "s", fold="ff", data=frame)
    assert rw.cross_validated("y", "s", fold="ff", data=frame, cluster="who").auc.low < 0.65
    once = frame[:80]
    assert rw.cross_validated("y", "s", fold="ff", data=once).auc.low < 0.7


def test_a_gap_or_a_lost_row_does_not_hide_recurring_subjects():
    frame = pd.read_csv(FAULTS / "cv_repeats.csv").rename(columns={"id": "who"})
    for table in (frame[2:], frame.assign(who=frame.who.mask(frame.index == 5))):
        for fold in ("f", "ff"):
            with pytest.raises(rw.InputError, match="repeat='rep'"):
                rw.cross_validated("y", "s", fold=fold, data=table)


def test_categories_within_the_classes_are_no_subjects():
    random = np.random.default_rng(0)
    stage = random.integers(0, 12, 200)
    data = {
        "stage_index": stage,
        "y": stage > 5,
        "s": random.normal(stage),
        "f": np.arange(200) % 5,
    }
    assert rw.cross_validated("y", "s", fold="f", data=data).auc.value > 0.9


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        ("Unnamed: 0", np.arange(80) % 50),
        ("Unnamed: 0.1", np.arange(80)[::-1]),
        ("PatientID", np.arange(80)[::-1] * 7),
        ("Number of the form", np.arange(80) * 3),
    ],
)
def test_other_row_numbers_are_no_feature_either(name, numbers):
    frame = pd.read_csv(FAULTS / "screen_index.csv", index_col=0).assign(lipid=numbers[::-1] % 97)
    frame.insert(0, name, numbers)
    assert rw.screen("y", data=frame).names == ("a", "b", "lipid")


@pytest.mark.parametrize(
    ("name", "score"), [("spaces.txt", "risk"), ("two_spellings.csv", "marker")]
)
def test_spaces_and_a_second_spelling_are_read(cli, name, score):
    found = cli("roc", FAULTS / name, "--truth", "ill", "--score", score, "--json")
    assert auc(found) == pytest.approx(8 / 9)


def test_a_patient_in_the_first_row_is_counted_and_not_taken_for_units(cli):
    command = ["roc", FAULTS / "leak_first_row.csv", "--truth", "outcome", "--positive", "Poor"]
    command += ["--score", "troponin", "--json"]
    for _ in range(2):
        command += advice(cli(*command))[0]
    assert command[-4:] == ["--na", "haemolysed", "--negative", "Good"]
    assert cli(*command).json["curves"]["troponin"]["n_dropped"] == 1


@pytest.mark.parametrize("how", [(), ("--memory-limit", "500MB")])
def test_bands_have_their_order(cli, how):
    command = (FAULTS / "bands.csv", "--truth", "ill", "--score", "band", "--counts", "n", *how)
    assert auc(cli("roc", *command, "--json")) == 0.75
    assert cells(cli("table", *command, "--threshold", "10-30", "--json")) == [22, 2, 14, 10]


@pytest.mark.parametrize("how", [(), ("--memory-limit", "500MB")])
def test_other_grades_take_a_stated_order(cli, tmp_path, how):
    text = (FAULTS / "bands.csv").read_text()
    path = tmp_path / "grades.csv"
    path.write_text(text.replace("<=10", "neg").replace("10-30", "1+").replace(">30", "2"))
    command = ("roc", path, "--truth", "ill", "--score", "band", "--counts", "n", "--json", *how)
    refusal = cli(*command)
    assert (advice(refusal), "--order" in refusal.err) == ([], True)
    assert auc(cli(*command, "--order", "NEG", "--order", "1+", "--order", "2")) == 0.75


def test_the_advice_on_a_third_label_keeps_the_controls_and_counts_invalid_results(cli):
    command = ("table", FAULTS / "rapid.csv", "--truth", "pcr", "--positive", "Detected")
    command += ("--predicted", "rapid", "--json")
    negative, unsure = advice(cli(*command))
    assert (negative, unsure) == (["--negative", "Not detected"], ["--indeterminate", "Invalid"])
    assert cells(cli(*command, *negative, *unsure)) == [120, 12, 6, 450]


def test_the_advice_on_several_kinds_of_control_keeps_them_all():
    truth = ["cancer", "benign", "healthy", "unknown"] * 2
    with pytest.raises(rw.InputError) as refusal:
        rw.auc(truth, range(8), positive="cancer")
    assert [(x.name, x.value) for x in refusal.value.remedies] == [
        ("negative", ["benign", "healthy"])
    ]
    with pytest.raises(rw.InputError, match="positive= and negative=") as refusal:
        rw.auc(truth, range(8))
    assert (refusal.value.argument, refusal.value.remedies) == ("positive", ())


@pytest.mark.parametrize(
    ("typed", "rule"),
    [(">15", "radius > 15"), (">=15,5", "radius >= 15.5"), ("1500%", "radius >= 1500%")],
)
def test_a_threshold_prints_as_it_was_typed(cli, tmp_path, typed, rule):
    example = ("--example", "--truth", "diagnosis", "--positive", "malignant", "--score", "radius")
    page = tmp_path / "report.html"
    text = cli("report", *example, "--threshold", typed, "-o", page).out
    text += cli("table", *example, "--cuts", typed, "--cuts", "20").out
    html = unescape(re.sub("<script.*?</script>", "", page.read_text("utf-8"), flags=re.S))
    printed = rule.replace(">=", "≥")
    assert f"Results of {printed} against" in html
    assert f"The prespecified cut-off for radius was {printed.removeprefix('radius ')}." in html
    assert not re.search(r"15\.0000", text + html)


def test_a_strict_threshold_excludes_a_32_bit_score_that_equals_it(cli, tmp_path):
    frame = pd.read_csv(FAULTS / "stata_float.csv").astype({"s": "float32"})
    frame.to_parquet(tmp_path / "a.parquet")
    found = cli("table", tmp_path / "a.parquet", *COLUMNS, "--threshold", ">0.7", "--json")
    assert cells(found) == [5, 15, 0, 20]


@pytest.mark.parametrize("command", ["", "roc", "table", "adjusted", "sample-size"])
def test_help_names_no_python_type(cli, command):
    found = cli(*command.split(), "--help")
    assert (found.code, re.findall(r"<\w[^ ]*>", found.out)) == (0, [])
