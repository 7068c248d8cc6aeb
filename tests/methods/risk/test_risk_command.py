import re

import numpy as np
import pandas as pd
import pytest

import rocwise as rw

RANDOM = np.random.default_rng(0)
DATA = pd.DataFrame({"old": RANDOM.random(100).round(3), "new": RANDOM.random(100).round(3)})
DATA["y"] = (RANDOM.random(100) < DATA.new).astype(int)


@pytest.fixture
def risk(cli, tmp_path):
    def run(*more, data=DATA):
        data.to_csv(tmp_path / "risks.csv", index=False)
        return cli("risk", tmp_path / "risks.csv", "--truth", "y", "--score", "old", *more)

    return run


def test_json_holds_what_the_library_gives(risk):
    found = risk("--span", 0.9, "--cost-fn", 9, "--level", 0.9, "--json").json
    curve = rw.roc("y", "old", data=DATA, level=0.9)
    assert found["calibration"]["old"] == rw.calibration(curve, span=0.9).to_dict()
    alone = rw.decision_curve(curve, thresholds=0.1)
    assert found["decision_curve"]["curves"] == {"old": alone.to_dict()}
    assert found["auc"]["old"]["low"] == curve.auc.low
    assert found["comparison"] is found["reclassification"] is None


def test_two_models_are_compared_and_reclassified_from_the_first(risk):
    found = risk("--score", "new", "--categories", 0.5, "--thresholds", 0.3, "--json").json
    assert found["comparison"]["metric"] == "brier"
    assert (found["reclassification"]["old"], found["reclassification"]["categories"]) == (
        "old",
        [0.5],
    )
    assert list(found["decision_curve"]["differences"]) == ["new"]


@pytest.mark.parametrize(
    ("more", "message"),
    [
        (["--categories", 0.5], "two models"),
        (["--cost-fp", 2], "--cost-fn"),
        (["--direction", "lower"], "probability of the positive class"),
        (["--resamples", 50], "cannot apply"),
    ],
)
def test_options_that_cannot_apply_are_refused(risk, more, message):
    run = risk(*more)
    assert run.code == 2
    assert message in run.err


def test_percentages_and_limits_of_detection_are_refused(risk):
    assert "divide them by 100" in risk(data=DATA.assign(old=DATA.old * 100)).err
    censored = DATA.assign(old=DATA.old.astype(str).where(DATA.old > 0.1, "<0.1"))
    assert "needs measured values" in risk(data=censored).err


def test_the_switch_reaches_every_figure(risk):
    shown = risk("--score", "new", "--conventional", "--resamples", 40, "--cost-fn", 3, "--json")
    methods = set(re.findall(r'"method": "([^"]+)"', shown.out))
    assert methods == {"delong", "wald", "bootstrap", "influence"}
