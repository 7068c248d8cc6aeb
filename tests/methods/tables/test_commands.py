import pytest

import rocwise as rw

EXAMPLE = ["--example", "--truth", "diagnosis", "--positive", "malignant", "--score", "radius"]
TOTALS = ["--tp", 3, "--fn", 4, "--fp", 6, "--tn", 13]


@pytest.fixture
def results(tmp_path):
    path = tmp_path / "results.csv"
    path.write_text(
        "y,old,new,grade,guess,n\n"
        "Poor,1,reactive,low,low,30\nPoor,equivocal,clear,mid,low,6\nPoor,0,reactive,high,high,4\n"
        "Good,1,clear,mid,mid,5\nGood,Equivocal,reactive,high,mid,10\nGood,0,clear,low,low,45\n"
    )
    return [path, "--counts", "n"]


def test_totals_need_no_file(cli):
    expected = rw.two_by_two(tp=3, fn=4, fp=6, tn=13, prevalence=0.1, interval="exact")
    found = cli("table", *TOTALS, "--prevalence", 0.1, "--interval", "exact", "--json")
    assert found.only == expected.to_dict()


def test_equivocal_results_in_a_file_make_a_three_by_two_table(cli, results):
    run = cli(
        "table", *results, "--truth", "y", "--positive", "poor", "--predicted", "old", "--json"
    )
    cases = run.only["indeterminate"]
    assert (run.only["tp"], cases["positives"], cases["negatives"]) == (30, 6, 10)
    assert [cases[x]["sensitivity"]["value"] for x in ("worst", "best")] == [0.75, 0.9]


def test_tests_with_different_words_are_compared_on_the_rows_that_both_decide(cli, results):
    tests = ["--predicted", "old", "--predicted", "new", "--predicted-positive", "Reactive"]
    found = cli("table", *results, "--truth", "y", "--positive", "Poor", *tests, "--json").json
    assert (found["tables"]["new"]["tp"], found["comparison"]["n"]) == (34, 84)
    assert found["comparison"]["difference"]["value"] == pytest.approx(-4 / 34)


def test_classes_give_their_order(cli, results):
    order = ["--classes", "LOW", "--classes", "mid", "--classes", "high"]
    found = cli(
        "table", *results, "--truth", "grade", "--predicted", "guess", *order, "--json"
    ).only
    assert found["matrix"] == [[75, 0, 0], [6, 5, 0], [0, 10, 4]]
    assert found["kappa_linear"]["value"] > found["kappa"]["value"]


def test_each_score_takes_its_own_threshold(cli):
    more = ["--score", "texture", "--threshold", 15, "--threshold", 19.5]
    found = cli("table", *EXAMPLE, *more, "--json").json
    assert [table["rule"] for table in found["tables"].values()] == [">= 15", ">= 19.5"]
    assert found["comparison"]["method"] == "mcnemar"


def test_cuts_give_likelihood_ratios(cli):
    found = cli("table", *EXAMPLE, "--cuts", 13, "--cuts", 15, "--json").only
    assert [row["positives"] for row in found["ranges"]] == [161, 39, 12]
    assert len(cli("table", *EXAMPLE, "--ranges", "--json").only["ranges"]) == 5


def test_a_threshold_beyond_a_limit_of_detection_is_refused(cli, tmp_path):
    (path := tmp_path / "limits.csv").write_text("y,s\n0,<0.1\n0,0.2\n1,0.5\n")
    run = cli("table", path, "--truth", "y", "--score", "s", "--threshold", 0.05)
    assert (run.code, "either side" in run.err) == (2, True)


def test_agreement_of_two_columns(cli, results):
    columns = ["--comparator", "new", "--positive", "reactive", "--new", "old"]
    found = cli("agreement", *results, *columns, "--json").only
    assert found["ppa"]["value"] == pytest.approx(30 / 34)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (TOTALS[:6], "all four"),
        ([*TOTALS, "--example"], "in place of a file"),
        ([*TOTALS, "--truth", "y"], "--truth cannot apply"),
        ([*TOTALS, "--margin", 0.1], "there is one test"),
        (EXAMPLE, "--threshold"),
        ([*EXAMPLE, "--threshold", "high"], "no number"),
        ([*EXAMPLE, "--threshold", 1, "--threshold", 2], "--cuts"),
        ([*EXAMPLE, "--threshold", 1, "--ranges"], "--ranges cannot apply"),
        ([*EXAMPLE, "--predicted", "texture"], "--score cannot apply"),
        ([*EXAMPLE[:5], "--predicted", "texture"], "needs a threshold"),
    ],
)
def test_no_option_is_ignored(cli, arguments, message):
    run = cli("table", *arguments)
    assert run.code == 2
    assert message in run.err
