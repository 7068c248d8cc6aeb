"""Concordance against a count of every pair."""

import numpy as np
import pytest

import rocwise as rw
from rocwise.kernels.risk_sets import risk_set_ranks
from tests.methods.survival.cohorts import cohort


def uncensored_before(time, event, weights):
    """G just before each row's time."""
    lost = {
        t: weights[(time == t) & (event == 0)].sum()
        / weights[(time > t) | ((time == t) & (event == 0))].sum()
        for t in set(time[event == 0])
    }
    return np.array([np.prod([1 - lost[t] for t in lost if t < own]) for own in time])


def by_every_pair(time, event, score, weights, g, tau, non_cases):
    wins = total = 0
    for i in np.flatnonzero((event == 1) & (time <= tau)):
        later = (time > time[i]) | ((time == time[i]) & (event == 0))
        competed = non_cases & (event == 2) & (time <= time[i])
        pairs = weights[i] * weights / g[i] * (later / g[i] + competed / g)
        wins += pairs @ ((score[i] > score) + (score[i] == score) / 2)
        total += pairs.sum()
    return wins / total


@pytest.mark.parametrize("method", ["harrell", "uno"])
@pytest.mark.parametrize("controls", ["non_cases", "event_free"])
def test_c_and_its_influence_values_match_a_count_of_every_pair(method, controls):
    data = cohort(competing=True)
    weights = np.random.default_rng(0).uniform(0.5, 2, 36)
    weights /= weights.mean()
    g = uncensored_before(data["time"], data["event"], weights) if method == "uno" else np.ones(36)

    def slow(weights):
        return by_every_pair(**data, weights=weights, g=g, tau=5, non_cases=controls == "non_cases")

    found = rw.concordance(
        **data, method=method, tau=5, cause=1, controls=controls, weights=weights, conventional=True
    )._measure("c")
    assert found.value == pytest.approx(slow(weights), abs=1e-12)
    slopes = [(slow(weights + step) - slow(weights - step)) / 2e-5 for step in 1e-5 * np.eye(36)]
    np.testing.assert_allclose(found.influence().values, slopes, rtol=0, atol=1e-9)


@pytest.mark.parametrize("large", [False, True])
@pytest.mark.parametrize("n", [1, 2, 64, 157])
def test_standings_match_a_direct_sum_for_masses_of_any_size(n, large):
    random = np.random.default_rng(n)
    level, stage, least = random.integers(0, 12, (3, n)) - np.array([[0], [4], [3]])
    mass = 1e-20**stage * (random.random(n) < 0.8)
    member = mass * (stage >= least[:, None])
    above, tied = (level < level[:, None]), (level == level[:, None])
    expected = np.array([(member * kind).sum(axis=1) for kind in (above, tied, True)])
    found = np.array(risk_set_ranks(level, mass, stage, least, large))
    assert np.all(np.abs(found - expected) <= 1e-12 * expected[2])


def test_the_compiled_path_gives_what_counts_give():
    data, times = cohort(competing=True), 3000
    repeated = {key: np.tile(values, times) for key, values in data.items()}
    many = rw.concordance(**repeated, cause=1)
    counted = rw.concordance(**data, cause=1, counts=np.full(36, times))
    assert many.pairs == counted.pairs
    assert (many.c.value, many.c.se) == pytest.approx((counted.c.value, counted.c.se))


def test_a_perfect_score_has_an_interval_of_real_width():
    time = np.arange(1.0, 21)
    found = rw.concordance(time, np.ones(20), -time, weights=1 + time / 7).c
    assert found.value == found.high == 1
    assert 0.5 < found.low < 0.95


def test_one_event_gives_c_without_an_interval():
    for interval in ("score", "wald", "bootstrap"):
        found = rw.concordance([1, 2, 3, 4], [0, 1, 0, 0], [1, 3, 2, 4], interval=interval)
        assert found.c.value == 0.5
        assert np.isnan(found.c.low)
        assert any("single row" in note for note in found.notes)


def test_without_a_pair_c_is_undefined_with_a_note():
    found = rw.concordance([1, 2, 3], [0, 0, 1], [1, 2, 3])
    assert found.to_dict()["c"]["value"] is None
    assert "undefined" in found.notes[0]


def test_the_direction_is_never_guessed():
    found = rw.concordance([1, 2, 3, 4], [1, 1, 1, 1], [1, 2, 3, 4])
    assert found.c.value == 0
    assert any("under 0.5" in note for note in found.notes)


@pytest.mark.parametrize(
    ("score", "expected"),
    [([2e-300, 1e-300], 1), ([2**53 + 1, 2**53], 1), ([-0.0, 0.0], 0.5), ([np.inf, -np.inf], 1)],
)
def test_scores_are_compared_exactly(score, expected):
    assert rw.concordance([1, 2], [1, 0], score).c.value == expected
    assert rw.time_roc([1, 2], [1, 0], score, horizon=1).auc.value == expected


def test_unos_c_warns_where_few_rows_stand_for_many():
    event = np.r_[1, np.zeros(37), 1, 0]
    found = rw.concordance(np.arange(40), event, -np.arange(40), method="uno", censoring="marginal")
    assert any("An earlier tau" in note for note in found.notes)
