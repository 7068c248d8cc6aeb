from functools import partial

import numpy as np
import pandas as pd
import pytest

import rocwise as rw
from tests.methods.survival.cohorts import cohort

by_cox = partial(rw.incident_roc, method="cox")


def by_every_risk_set(found, time, event, score):
    wins = (score[:, None] > score) + (score[:, None] == score) / 2
    for t in found.times:
        cases = np.exp(found.coefficient * score) * (time >= t)
        controls = (time > t) | ((time == t) & (event == 0))
        yield cases @ wins @ controls / (cases.sum() * controls.sum())


@pytest.mark.parametrize("outlier", [0, 80])
def test_aucs_match_a_sum_over_every_risk_set_even_beside_a_huge_hazard(outlier):
    data = cohort()
    data["time"][0], data["event"][0], data["score"][0] = 0.5, 1, outlier
    found = by_cox(**data, horizon=2)
    np.testing.assert_allclose(found.aucs, list(by_every_risk_set(found, **data)), atol=1e-12)
    assert found.auc.value == pytest.approx(found.aucs[found.times == 2][0])


def test_the_coefficient_is_on_the_scores_own_scale():
    data = cohort()
    found = by_cox(**data)
    turned = by_cox(**(data | {"score": 1e6 - 10 * data["score"]}), direction="lower")
    assert turned.coefficient == pytest.approx(-found.coefficient / 10)
    assert turned.concordance.value == pytest.approx(found.concordance.value)


def test_huge_counts_give_the_fit_of_large_ones():
    large, huge = (by_cox(**cohort(), counts=np.full(36, k)) for k in (1000, 10**9))
    assert huge.coefficient == pytest.approx(large.coefficient, rel=1e-3)


@pytest.mark.parametrize(
    "score",
    [
        [4, 3, 2, 1],
        [1, 2, 3, 4],
        [1, 1, 1, 1],
        [np.inf, 1, 2, 0],
        [1e9, 1, 2, 0],
        pd.Series(pd.Categorical(list("baab"), ordered=True)),
    ],
)
def test_a_score_without_a_cox_fit_raises_and_ranks_still_work(score):
    with pytest.raises(rw.InputError, match="by ranks"):
        by_cox([1, 2, 3, 4], [1, 1, 1, 0], score)
    found = rw.incident_roc([1, 2, 3, 4], [1, 1, 1, 0], score, method="ranks").concordance
    assert found == rw.concordance([1, 2, 3, 4], [1, 1, 1, 0], score, method="uno").c


def test_ranks_give_a_curve_only_at_an_event_time():
    data = cohort()
    time, event, score = data.values()
    at_risk = time >= 2
    expected = rw.auc(((time == 2) & (event == 1))[at_risk], score[at_risk])
    found = rw.incident_roc(**data, method="ranks", horizon=2, censoring="marginal")
    assert found.auc.value == pytest.approx(expected)
    with pytest.raises(rw.InputError, match="No event falls"):
        rw.incident_roc(**data, method="ranks", horizon=2.5)


def test_cox_weights_get_a_note_for_a_skewed_score_or_coarse_times():
    random = np.random.default_rng(0)
    score, event = random.normal(size=600), np.ones(600)
    time = random.exponential(np.exp(-score))
    assert not by_cox(time, event, score).notes
    for times, scores in ((time, np.exp(2 * score)), (np.ceil(2 * time), score)):
        assert "Cox weights mislead" in by_cox(times, event, scores).notes[0]


def log_normal(n, seed=0):
    random = np.random.default_rng(seed)
    x = random.normal(size=n)
    ends = random.exponential([np.full(n, 3.0), np.exp(-0.9 * x)])
    return {"time": ends.min(axis=0), "event": ends.argmin(axis=0), "score": np.exp(2 * x)}


def test_the_default_is_right_for_a_log_normal_marker():
    data = log_normal(3000)
    found = rw.incident_roc(**data, horizon=0.3)
    on_its_scale = by_cox(**data | {"score": np.log(data["score"])}, horizon=0.3)
    assert found.concordance == rw.concordance(**data, method="uno").c
    assert found.concordance.value == pytest.approx(on_its_scale.concordance.value, abs=0.01)
    assert found.auc.low < on_its_scale.auc.value < found.auc.high
    assert by_cox(**data).concordance.value < 0.6 < 0.7 < found.concordance.value
    logged = rw.incident_roc(**data | {"score": np.log(data["score"])}, horizon=0.3)
    for key in ("aucs", "fpr", "tpr"):
        np.testing.assert_array_equal(getattr(found, key), getattr(logged, key))


@pytest.mark.parametrize("data", [cohort(n=90), log_normal(90)], ids=["tied", "untied"])
@pytest.mark.parametrize("horizon", [1, 1.5, 3])
def test_the_smoothed_curve_is_the_mean_of_the_nearest_events_own(data, horizon):
    time, event, score = data.values()
    controls = (time > time[:, None]) | ((time == time[:, None]) & (event == 0))
    ranked = np.flatnonzero(event & controls.any(axis=1))

    def place(t):
        return np.sum(time[ranked] < t) + np.sum(time[ranked] == t) / 2

    gaps = np.abs([place(t) - place(horizon) for t in time[ranked]])
    near = ranked[gaps <= max(round(len(ranked) ** (2 / 3)), gaps.min())]
    own = [
        rw.roc(np.r_[1, 0 * score[controls[i]]], np.r_[score[i], score[controls[i]]]) for i in near
    ]
    found = rw.incident_roc(**data, horizon=horizon, censoring="marginal")
    assert found.window == (time[near].min(), time[near].max())
    assert found.auc.value == pytest.approx(np.mean([curve.auc.value for curve in own]))
    grid = np.random.default_rng(0).random(200)
    heights = np.mean([np.interp(grid, curve.fpr, curve.tpr) for curve in own], axis=0)
    np.testing.assert_allclose(np.interp(grid, found.fpr, found.tpr), heights, atol=1e-9)
    left = score[(time > horizon) | ((time == horizon) & (event == 0))]
    for threshold, fpr in zip(found.thresholds[1:], found.fpr[1:], strict=True):
        assert np.mean(left > threshold) - 1e-9 <= fpr <= np.mean(left >= threshold) + 1e-9


def test_the_smoothed_aucs_over_time_are_those_at_each_horizon_whatever_tau():
    data = log_normal(40)
    found = rw.incident_roc(**data, tau=1)
    each = [rw.incident_roc(**data, horizon=t).auc.value for t in found.times]
    np.testing.assert_allclose(found.aucs, each)


def test_many_events_at_the_horizon_need_no_neighbours():
    data = cohort() | {"counts": np.full(36, 100), "horizon": 2}
    found, plain = rw.incident_roc(**data).auc, rw.incident_roc(**data, method="ranks").auc
    assert (found.value, found.low) == pytest.approx((plain.value, plain.low))
