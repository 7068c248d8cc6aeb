import numpy as np
import pandas as pd
import pytest

import rocwise as rw
from tests.reference.loading import frame, path

FILE = "sim_survival_competing.csv"
START = ["survival", path(FILE), "--time", "time", "--event", "status"]
RISK = [*START, "--cause", "1", "--score", "risk"]


def test_scores_are_compared_as_the_library_does(cli):
    found = cli(*RISK, "--score", "marker_b", "--horizon", 2, "--horizon", 5, "--json").json
    a, b = (
        rw.time_roc("time", "status", score, data=frame(FILE), cause=1, horizon=[2, 5])
        for score in ("risk", "marker_b")
    )
    assert found["time_roc"]["risk"]["horizons"] == a.to_dict()["horizons"]
    assert found["comparisons"]["time_roc"]["p"] == rw.compare(a, b).p
    assert set(found["concordance"]) == {"risk", "marker_b"}


def test_one_horizon_gives_the_brier_score_and_a_table(cli):
    found = cli(*RISK, "--horizon", 5, "--brier", "--threshold", 0.4, "--json").json
    arguments = {"data": frame(FILE), "cause": 1, "horizon": 5}
    table = rw.at_threshold(rw.time_roc("time", "status", "risk", **arguments), 0.4)
    brier = rw.time_brier("time", "status", "risk", **arguments).brier
    assert found["cutoffs"]["risk"]["ppv"]["low"] == table.ppv.low
    assert found["time_brier"]["risk"]["brier"]["value"] == brier.value


def test_a_cutpoint_takes_the_options_of_resampling(cli):
    run = cli(*RISK, "--horizon", 5, "--cutpoint", "youden", "--resamples", 50)
    assert run.code == 0, run.err
    assert "Cut-off of risk" in run.out


def test_words_for_events_and_gaps_are_read_and_the_figure_is_saved(cli, tmp_path):
    data = frame(FILE)
    data["status"] = data["status"].map({0: "Alive", 1: "Dead", 2: "Moved"})
    data.loc[0, "time"] = pd.NA
    data.to_csv(file := tmp_path / "cohort.csv", index=False)
    labels = ["--positive", "dead", "--negative", "alive", "--negative", "moved"]
    figure = ["--plot", tmp_path / "a.png", "--kind", "incident"]
    run = cli(
        "survival", file, *START[2:], "--score", "risk", *labels, "--incident", "cox", *figure
    )
    assert "249 rows" in run.out
    assert "1 row left out" in run.err
    assert (tmp_path / "a.png").stat().st_size > 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (START, "--score COLUMN"),
        ([*START, "--score", "risk"], "--cause 1"),
        ([*RISK, "--horizon", 1000], "past the last follow-up"),
        ([*RISK, "--brier"], "--horizon once"),
        ([*RISK, "--horizon", 5, "--brier", "--direction", "lower"], "or give risks"),
        (
            [*RISK, "--horizon", 5, "--threshold", 1, "--cutpoint", "youden"],
            "--threshold cannot apply",
        ),
        ([*RISK, "--incident", "cox"], "no --cause"),
        ([*RISK, "--margin", 0.1], "--score twice"),
        ([*RISK, "--seed", 3], "cannot apply"),
        ([*RISK, "--censoring", "marginal"], "nothing has censoring weights"),
        ([*RISK, "--stratified"], "cannot apply"),
    ],
)
def test_options_that_cannot_apply_are_refused(cli, arguments, message):
    run = cli(*arguments)
    assert run.code == 2
    assert message in run.err


def test_an_increasing_transform_changes_nothing_but_the_thresholds(cli, tmp_path):
    def statistics(found):
        if isinstance(found, dict) and {"value", "low"} <= found.keys():
            return [found["value"], found["low"], found["high"]]
        parts = found.items() if isinstance(found, dict) else ()
        return [x for key, part in parts if key != "threshold" for x in statistics(part)]

    data, file, found = frame(FILE), tmp_path / "cohort.csv", []
    asked = "--time time --event status --score risk --score marker_b --horizon 3 --json"
    more = "--incident smoothed --cutpoint youden --resamples 50"
    for scores in (data.risk, np.exp(12 * data.risk)):
        data.assign(risk=scores, status=data.status > 0).to_csv(file, index=False)
        found.append(cli("survival", file, *asked.split(), *more.split()).json)
    assert found[0]["incident_roc"]["risk"]["auc"]["value"] > 0.5
    assert len(statistics(found[0])) > 40
    assert statistics(found[0]) == statistics(found[1])


@pytest.mark.parametrize("switch", [["--censoring", "marginal"], ["--conventional"]])
def test_marginal_weights_reach_every_figure_that_has_weights(cli, switch):
    labels = ["--positive", 1, "--negative", 0, "--negative", 2, "--score", "risk"]
    more = ["--method", "uno", "--horizon", 5, "--brier", "--incident", "smoothed", "--json"]
    found, default = (cli(*START, *labels, *more, *x).json for x in (switch, []))
    for key in ("concordance", "time_roc", "time_brier", "incident_roc"):
        assert (found[key]["risk"]["censoring"], default[key]["risk"]["censoring"]) == (
            "marginal",
            "score",
        )


def test_conventional_reaches_every_interval_and_comparison(cli):
    more = ["--score", "marker_b", "--horizon", 5, "--threshold", 0.4, "--conventional", "--json"]
    found = cli(*RISK, *more).json
    assert found["concordance"]["risk"]["c"]["method"] == "wald"
    assert found["time_roc"]["risk"]["auc"]["method"] == "wald"
    assert found["cutoffs"]["risk"]["lr_positive"]["method"] == "log"
    assert {x["difference"]["method"] for x in found["comparisons"].values()} == {"influence"}


def test_the_unit_of_time_reaches_the_text(cli):
    more = ["--horizon", 1, "--tau", 5, "--threshold", 0.4, "--time-unit", "years"]
    out = cli(*RISK, *more).out
    assert all(x in out for x in ("AUC at 1 year ", "C up to 5 years", "event by 1 year"))
    assert " time " not in out
