import pytest

import rocwise as rw

EXAMPLE = ["--example", "--truth", "diagnosis", "--positive", "malignant", "--score", "radius"]
QUICK = ["--resamples", 50, "--seed", 3, "--json"]


@pytest.fixture
def radius():
    return rw.roc("diagnosis", "radius", data=rw.breast_cancer(), positive="malignant")


def test_the_command_gives_what_the_library_does(cli, radius):
    found = cli("cutpoint", *EXAMPLE, "--criterion", "cost", "--cost-fn", 5, *QUICK)
    assert found.only == rw.cutpoint(radius, "cost", cost_fn=5, resamples=50, seed=3).to_dict()


def test_several_scores_are_compared(cli):
    found = cli("cutpoint", *EXAMPLE, "--score", "texture", *QUICK).json
    first, second = (cut["value"] for cut in found["cutpoints"].values())
    assert found["comparison"]["difference"]["value"] == pytest.approx(first - second)


def test_grey_zone_and_hull(cli, radius):
    zone = cli("cutpoint", *EXAMPLE, "--grey-zone", "--sensitivity", 0.95, *QUICK)
    assert zone.only == rw.grey_zone(radius, sensitivity=0.95, resamples=50, seed=3).to_dict()
    hull = cli("cutpoint", *EXAMPLE, "--hull", "--cost-fp", 2, "--json")
    assert hull.json == rw.hull(radius, cost_fp=2).to_dict()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--sensitivity", 0.9], "without --grey-zone"),
        (["--grey-zone", "--criterion", "f1"], "--criterion cannot apply"),
        (["--hull", "--seed", 1], "--seed cannot apply"),
        (["--hull", "--grey-zone"], "--grey-zone cannot apply"),
        (["--criterion", "sensitivity"], "--at-least 0.9"),
        (["--metric", "youden"], "there is one test"),
    ],
)
def test_no_option_is_ignored(cli, arguments, message):
    run = cli("cutpoint", *EXAMPLE, *arguments)
    assert run.code == 2
    assert message in run.err
