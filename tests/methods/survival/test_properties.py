"""What holds for every figure of the family."""

import numpy as np
import pytest

from rocwise.methods.survival.follow_up import FollowUp
from tests.methods.survival.cohorts import BY_RANK, STATISTICS, data_for

every_statistic = pytest.mark.parametrize("name", STATISTICS)
rank_statistics = pytest.mark.parametrize("name", BY_RANK)
RESAMPLED = [
    name for name in STATISTICS if name.startswith(("harrell", "uno", "auc", "brier", "sc"))
]


def numbers(name, data, **more):
    estimate = STATISTICS[name](**(data | more)).estimate
    return [estimate.value, estimate.low, estimate.high, estimate.se]


def same(found, expected):
    assert np.isfinite(expected).all()
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


# Uno's errors hold marginal weights fixed: test_comparable_pairs.py checks them so.
@pytest.mark.parametrize("name", [name for name in STATISTICS if name != "uno marginal"])
def test_influence_values_are_the_derivatives_by_each_weight(name, monkeypatch):
    monkeypatch.setattr(FollowUp, "inflation", lambda *_: 1.0)  # test_strata.py has that factor
    data = data_for(name)
    weights = np.random.default_rng(1).uniform(0.5, 2, len(data["time"]))
    weights /= weights.mean()
    slopes = [
        (
            STATISTICS[name](**data, weights=weights + step).value
            - STATISTICS[name](**data, weights=weights - step).value
        )
        / 2e-5
        for step in 1e-5 * np.eye(len(weights))
    ]
    found = STATISTICS[name](**data, weights=weights).influence().values
    np.testing.assert_allclose(found, slopes, rtol=0, atol=1e-8)


@every_statistic
def test_the_order_of_rows_changes_nothing(name):
    data = data_for(name)
    same(numbers(name, {key: x[::-1] for key, x in data.items()}), numbers(name, data))


@every_statistic
def test_counts_equal_repeated_rows(name):
    data = data_for(name)
    counts = np.random.default_rng(2).integers(0, 4, len(data["time"]))
    repeated = {key: np.repeat(values, counts) for key, values in data.items()}
    same(numbers(name, data, counts=counts), numbers(name, repeated))


@every_statistic
def test_the_scale_of_weights_changes_nothing(name):
    data = data_for(name)
    weights = np.random.default_rng(3).uniform(0.5, 2, len(data["time"]))
    same(numbers(name, data, weights=1e6 * weights), numbers(name, data, weights=weights))


@pytest.mark.parametrize("name", ["harrell", "uno", "auc competing", "scaled brier"])
def test_copies_within_clusters_add_no_information(name):
    data = data_for(name)
    cluster = np.arange(len(data["time"]))
    copied = {key: np.tile(values, 3) for key, values in data.items()}
    same(numbers(name, copied, cluster=np.tile(cluster, 3)), numbers(name, data, cluster=cluster))


@rank_statistics
def test_an_increasing_transform_changes_no_rank_figure(name):
    data = data_for(name)
    same(numbers(name, data, score=np.exp(data["score"])), numbers(name, data))


@rank_statistics
def test_the_other_direction_mirrors(name):
    data = data_for(name)
    value, low, high, se = numbers(name, data)
    same(numbers(name, data, direction="lower"), [1 - value, 1 - high, 1 - low, se])


@every_statistic
def test_intervals_hold_their_estimates_and_stay_in_range(name):
    for seed in range(4):
        value, low, high, _ = numbers(name, data_for(name, seed))
        assert low <= value <= high <= 1
        assert low >= 0 or name == "scaled brier"


@pytest.mark.parametrize("name", RESAMPLED)
def test_the_bootstrap_agrees_with_the_influence_values(name):
    data = data_for(name) | {"counts": np.full(36, 6)}
    resampled = numbers(name, data, interval="bootstrap", resamples=300)
    assert resampled[3] == pytest.approx(numbers(name, data)[3], rel=0.15)
