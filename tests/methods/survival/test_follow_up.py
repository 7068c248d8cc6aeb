"""Times, events and horizons are checked, and never guessed."""

import numpy as np
import pandas as pd
import pytest

import rocwise as rw
from tests.methods.survival.cohorts import as_risk, cohort

GOOD = {"time": [1, 2, 3, 4, 5], "event": [0, 1, 1, 0, 1], "score": [0.3, 0.9, 0.2, 0.4, 0.1]}
FUNCTIONS = [rw.time_roc, rw.time_brier, rw.incident_roc]


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"time": [1, -2, 3, 4, 5]}, "time holds -2"),
        ({"time": [1, 2, 3, 4, np.inf]}, "time holds inf"),
        ({"time": list("abcde")}, "as a number"),
        ({"time": [1, 2, None, 4, 5]}, "1 row with missing time"),
        ({"event": [0, 1, np.nan, 0, 1]}, "1 row with missing event"),
        ({"event": [0, 1, 1]}, "5"),
        ({"event": [0, 0, 0, 0, 0]}, "no events"),
        ({"event": [1, 2, 2, 1, 2]}, "positive=2"),
        ({"event": [0, 1, 2, 0, 1]}, "cause=1"),
        ({"event": [0, 1, 2, 0, 1], "positive": 2}, "competing risks"),
        ({"event": [1, 2, 2, 1, 2], "cause": 2}, "Say which one means censored"),
        ({"cause": 3}, "cause=3"),
        ({"cause": 0}, "both cause and negative"),
        ({"cause": 1, "positive": 1}, "cause alone"),
        ({"controls": "event_free"}, "without competing risks"),
        ({"cause": 1, "controls": "all"}, "'non_cases' or 'event_free'"),
        ({"method": "gonen"}, "'harrell' or 'uno'"),
        ({"tau": 1}, "before the first event. Give a time from 2 to 5"),
        ({"tau": 6}, "past the last follow-up"),
        ({"level": 95}, "give 0.95"),
        ({"seed": 1}, "cannot apply"),
        ({"time": [], "event": [], "score": []}, "no rows"),
    ],
)
def test_bad_input_names_its_cause(changed, message):
    with pytest.raises(rw.InputError, match=message):
        rw.concordance(**(GOOD | changed))


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("horizon", [1.9, 5, 7, -1, np.inf])
def test_a_horizon_outside_follow_up_gives_the_usable_range(function, horizon):
    with pytest.raises(rw.InputError, match="from 2 to under 5"):
        function(**GOOD, horizon=horizon)


@pytest.mark.parametrize("horizon", [None, "2", np.nan, True, [], [2, 2], [2, None]])
def test_horizons_are_distinct_numbers(horizon):
    with pytest.raises(rw.InputError, match="horizon"):
        rw.time_roc(**GOOD, horizon=horizon)


def test_named_labels_give_what_zero_and_one_give():
    expected = rw.concordance(**GOOD).c
    words = np.array(["alive", "dead"])[GOOD["event"]]
    for more in (
        {"event": np.add(GOOD["event"], 1), "positive": 2},
        {"event": words, "positive": "dead"},
        {"event": words, "cause": "dead", "negative": "alive"},
    ):
        assert rw.concordance(**(GOOD | more)).c == expected


def test_competing_risks_need_no_censored_row():
    found = rw.time_roc(**(GOOD | {"event": [2, 1, 1, 2, 1]}), cause=1, negative=0, horizon=3)
    assert found.auc.value == rw.auc([0, 1, 1, 0, 0], GOOD["score"])


def test_rows_with_gaps_are_dropped_and_counted():
    data = pd.DataFrame(cohort(competing=True)).astype(float)
    gappy = data.copy()
    for row, name in enumerate(data):
        gappy.loc[row, name] = np.nan
    found = rw.concordance(*data, data=gappy, cause=1, missing="drop")
    assert found.n_dropped == 3
    assert found.c == rw.concordance(*data, data=data[3:], cause=1).c


@pytest.mark.parametrize("function", FUNCTIONS)
def test_changing_an_array_later_changes_no_result(function):
    data = as_risk(**cohort())
    expected, found = function(**data, horizon=3).to_dict(), function(**data, horizon=3)
    for values in data.values():
        values[:] = 0
    assert found.to_dict() == expected


@pytest.mark.parametrize("cause", ["positive", ["dead", "positive"], []])
def test_an_unknown_cause_is_quoted_as_given_beside_the_labels_as_they_are(cause):
    event = ["alive", "dead", "false positive", "alive", "dead"]
    with pytest.raises(rw.InputError, match="'false positive'") as caught:
        rw.concordance(**(GOOD | {"event": event}), cause=cause, negative="alive")
    assert caught.value.argument == "cause"
    assert f"cause={'positive' if cause else []!r}" in str(caught.value)


def test_the_advice_on_a_third_label_can_be_followed():
    given = GOOD | {"event": [0, 1, 2, 0, 1]}
    with pytest.raises(rw.InputError) as caught:
        rw.concordance(**given)
    remedy = {setting.name: setting.value for setting in caught.value.remedies}
    assert rw.concordance(**given, **remedy).n_events == 2
