import numpy as np
import pytest
from scipy.stats import binomtest

import rocwise as rw
from tests import twins

RANDOM = np.random.default_rng(0)
RISK = RANDOM.beta(2, 3, 120).round(2)
OTHER = np.clip(RISK + RANDOM.normal(0, 0.15, 120), 0, 1)
TRUTH = RANDOM.random(120) < RISK
WEIGHTS = RANDOM.uniform(0.5, 2, 120)
THRESHOLDS = np.array([0.5, 0.1, RISK[0], 0.95])
FIGURES = ("net_benefit", "standardized", "over_treat_all", "interventions_avoided")


def worth(risk):
    """What each row adds to the net benefit at each threshold."""
    t = THRESHOLDS[:, None]
    return (risk >= t) * np.where(TRUTH, 1, -t / (1 - t))


def statistics(truth, risk, **design):
    found = rw.decision_curve(rw.roc(truth, risk, **design), thresholds=THRESHOLDS)
    return np.array([[(e.value, e.low, e.high, e.se) for e in found.estimates(x)] for x in FIGURES])


@pytest.mark.parametrize("weights", [None, WEIGHTS])
def test_figures_equal_their_definitions_in_the_callers_order(weights):
    found = rw.decision_curve(rw.roc(TRUTH, RISK, weights=weights), thresholds=THRESHOLDS)
    model, everyone = (np.average(worth(x), 1, weights) for x in (RISK, np.ones(120)))
    assert found.net_benefit == pytest.approx(model)
    assert found.treat_all == pytest.approx(everyone)
    assert found.standardized == pytest.approx(model / np.average(TRUTH, weights=weights))
    avoided = (model - everyone) * (1 - THRESHOLDS) / THRESHOLDS
    assert found.interventions_avoided == pytest.approx(avoided)


def test_standard_errors_are_those_of_a_mean_and_of_a_ratio():
    se = statistics(TRUTH, RISK)[..., 3]
    assert se[0] == pytest.approx(worth(RISK).std(axis=1) / np.sqrt(120))
    slopes = twins.derivatives(lambda w: worth(RISK) @ w / (TRUTH @ w), np.ones(120))
    assert se[1] == pytest.approx(np.linalg.norm(slopes, axis=0), abs=1e-8)


def test_at_a_threshold_of_0_net_benefit_is_the_prevalence_with_wilsons_interval():
    found = rw.decision_curve(rw.roc(TRUTH, RISK), thresholds=0)
    expected = binomtest(int(TRUTH.sum()), 120).proportion_ci(method="wilson")
    assert (found.low[0], found.high[0]) == pytest.approx(tuple(expected))
    assert found.to_dict()["points"][0]["interventions_avoided"]["value"] is None
    assert "undefined" in found.notes[0]


def test_every_interval_has_width_even_where_nobody_is_treated():
    value, low, high, _ = np.moveaxis(statistics(TRUTH, RISK), -1, 0)
    assert value[0, 3] == 0
    assert ((low <= value) & (value <= high) & (low < high)).all()
    assert (high[1] <= 1).all()


def test_score_limits_meet_walds_in_large_samples():
    value, low, high, se = np.moveaxis(statistics(TRUTH, RISK, counts=[10**5] * 120)[:, :3], -1, 0)
    assert (high - value) / se == pytest.approx(1.96, abs=0.01)
    assert (value - low) / se == pytest.approx(1.96, abs=0.01)


def test_row_order_counts_clusters_of_copies_and_the_scale_of_weights_change_nothing():
    order, counts, plain = (
        RANDOM.permutation(120),
        RANDOM.integers(1, 4, 120),
        statistics(TRUTH, RISK),
    )
    assert statistics(TRUTH[order], RISK[order]) == pytest.approx(plain)
    repeated = statistics(TRUTH.repeat(counts), RISK.repeat(counts))
    assert statistics(TRUTH, RISK, counts=counts) == pytest.approx(repeated)
    copied = statistics(TRUTH.repeat(3), RISK.repeat(3), cluster=np.arange(120).repeat(3))
    assert copied == pytest.approx(plain, rel=0.02, abs=0.002)
    weighted = statistics(TRUTH, RISK, weights=WEIGHTS)
    assert statistics(TRUTH, RISK, weights=WEIGHTS * 1e9) == pytest.approx(weighted)


def test_bootstrap_draws_whole_rows():
    found = rw.decision_curve(rw.roc(TRUTH, RISK), thresholds=0.01, interval="bootstrap")
    assert found.estimates()[0].se == pytest.approx(TRUTH.std() / np.sqrt(120), rel=0.06)
    with pytest.raises(rw.InputError, match="depends on prevalence"):
        rw.decision_curve(found.curve, interval="bootstrap", stratified=True)


@pytest.mark.parametrize(("interval", "tolerance"), [("score", 1e-9), ("bootstrap", 0.08)])
def test_differences_between_models_are_paired(interval, tolerance):
    curves = rw.roc(TRUTH, RISK), rw.roc(TRUTH, OTHER)
    found = rw.decision_curve(*curves, thresholds=THRESHOLDS, interval=interval)
    gaps, differences = worth(RISK) - worth(OTHER), found.differences["score 2"]
    assert [d.value for d in differences] == pytest.approx(gaps.mean(axis=1))
    assert [d.se for d in differences] == pytest.approx(gaps.std(axis=1) / 120**0.5, rel=tolerance)
    assert found.net_benefit[0] - found.net_benefit[1] == pytest.approx(gaps.mean(axis=1))


def test_compare_takes_one_threshold_and_agrees_with_the_curves_difference():
    curves = rw.roc(TRUTH, RISK, name="a"), rw.roc(TRUTH, OTHER, name="b")
    a, b = (rw.decision_curve(curve, thresholds=0.3) for curve in curves)
    (expected,) = rw.decision_curve(*curves, thresholds=0.3).differences["b"]
    assert rw.compare(a, b).difference.low == pytest.approx(expected.low)
    assert rw.compare(a, b, method="influence").difference.se == pytest.approx(
        expected.se, rel=0.01
    )
    assert rw.compare(a, a).p == 1
    with pytest.raises(rw.InputError, match="one threshold"):
        rw.compare(*map(rw.decision_curve, curves))


def test_models_are_compared_on_the_rows_that_all_kept():
    gappy = rw.roc(TRUTH, np.r_[[np.nan] * 20, OTHER[20:]], missing="drop")
    found = rw.decision_curve(rw.roc(TRUTH, RISK), gappy, thresholds=THRESHOLDS)
    assert found.net_benefit[0] == pytest.approx(worth(RISK)[:, 20:].mean(axis=1))
    assert "100 rows" in found.notes[-1]
    with pytest.raises(rw.InputError, match="same subjects"):
        rw.decision_curve(gappy, rw.roc(~TRUTH, RISK))


def test_a_float32_risk_that_prints_as_the_threshold_is_treated():
    found = rw.decision_curve(rw.roc([1, 0], np.float32([0.7, 0.1])), thresholds=0.7)
    assert found.net_benefit[0] == 0.5


@pytest.mark.parametrize(("others", "first"), [(9, 0.01), (999, 0.001), (9999, 0.0001)])
def test_default_thresholds_follow_a_rare_event_down(others, first):
    found = rw.decision_curve(rw.roc([1, 0], [0.2, 0.1], counts=[10, 10 * others]))
    assert found.thresholds == pytest.approx(first * np.arange(1, 100))


@pytest.mark.parametrize("thresholds", [1, 10, -0.1, [], [0.1, None]])
def test_bad_thresholds_raise(thresholds):
    with pytest.raises(rw.InputError, match="thresholds"):
        rw.decision_curve(rw.roc(TRUTH, RISK), thresholds=thresholds)


def test_at_the_implied_threshold_both_choices_cost_the_same():
    risk = rw.risk_threshold(cost_fn=70, cost_fp=3)
    assert risk * 70 == pytest.approx((1 - risk) * 3)
    with pytest.raises(rw.InputError, match="cost_fp"):
        rw.risk_threshold(cost_fn=1, cost_fp=0)


def test_the_tidy_frame_has_each_threshold_once_as_a_group():
    curve = rw.roc([1, 0, 1, 0], [0.1, 0.1, 0.6, 0.6], counts=[10, 90, 60, 40])
    tidy = rw.decision_curve(curve, thresholds=[0.2, 0.5, 0.2]).to_pandas("tidy")
    benefit = tidy[tidy.figure == "net_benefit"]
    assert benefit.group.tolist() == ["0.2", "0.5"]
    assert benefit.value.tolist() == pytest.approx([(60 - 40 / 4) / 200, (60 - 40) / 200])


def test_a_third_models_gaps_change_no_difference_of_the_other_two():
    random = np.random.default_rng(5)
    risks = random.random((3, 90))
    truth = random.random(90) < risks[0]
    risks[2, :30] = np.nan
    a, b, c = (
        rw.roc(truth, x, missing="drop", name=name) for name, x in zip("abc", risks, strict=True)
    )
    found = rw.decision_curve(a, b, c, thresholds=0.2)
    gains = (risks >= 0.2) * np.where(truth, 1, -0.25)
    assert found.differences["b"][0].value == pytest.approx(np.mean(gains[0] - gains[1]))
    assert found.differences["c"][0].value == pytest.approx(np.mean((gains[0] - gains[2])[30:]))
    assert any("from b uses the 90 rows" in note for note in found.notes)
