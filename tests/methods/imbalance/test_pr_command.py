import pytest

import rocwise as rw

ONE = ["pr", "--example", "--truth", "diagnosis", "--positive", "malignant", "--score", "radius"]
TWO = [*ONE, "--score", "texture"]


def test_json_holds_what_the_library_gives(cli):
    found = cli(*TWO, "--prevalence", 0.1, "--depths", 0.2, "--level", 0.9, "--json").json
    curve = rw.roc("diagnosis", "radius", data=rw.breast_cancer(), positive="malignant", level=0.9)
    assert found["curves"]["radius"] == rw.precision_recall(curve, prevalence=0.1).to_dict()
    assert found["gains"]["radius"] == rw.gain(curve, prevalence=0.1, depths=0.2).to_dict()
    assert found["comparison"]["paired"]


def test_one_score_has_no_comparison(cli):
    assert cli(*ONE, "--json").json["comparison"] is None
    assert "Average precision (95% CI)" in cli(*ONE).out


def test_resamples_go_to_the_comparison_that_uses_them(cli):
    found = cli(*TWO, "--method", "bootstrap", "--resamples", 50, "--metric", "area", "--json").json
    assert (found["comparison"]["method"], found["comparison"]["metric"]) == ("bootstrap", "area")


@pytest.mark.parametrize("more", [["--metric", "area"], ["--margin", 0.1], ["--resamples", 50]])
def test_options_that_cannot_apply_are_refused(cli, more):
    run = cli(*ONE, *more)
    assert run.code == 2
    assert more[0].lstrip("-") in run.err


def test_the_switch_reaches_every_figure_and_the_comparison(cli):
    found = cli(*TWO, "--conventional", "--depths", 0.2, "--resamples", 50, "--json").json
    assert found["curves"]["radius"]["average_precision"]["method"] == "boyd"
    assert found["gains"]["radius"]["depths"][0]["gain"]["method"] == "bootstrap"
    assert found["comparison"]["method"] == "influence"
