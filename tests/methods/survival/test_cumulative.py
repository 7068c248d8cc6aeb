"""Curves at horizons, with their cut-offs and comparisons."""

import numpy as np
import pytest
from scipy import stats

import rocwise as rw
from rocwise.core.options import Options
from rocwise.core.resampling import Resampler
from tests.methods.survival.cohorts import EVENT_FREE, as_risk, cohort


def test_without_censoring_it_is_the_plain_curve_and_an_event_at_the_horizon_is_a_case():
    data = cohort() | {"event": np.ones(36)}
    found, plain = rw.time_roc(**data, horizon=3), rw.roc(data["time"] <= 3, data["score"])
    assert (data["time"] == 3).any()
    for name in ("thresholds", "fpr", "tpr"):
        np.testing.assert_allclose(getattr(found, name), getattr(plain, name))
    assert rw.at_threshold(found, 0.2).tp == rw.at_threshold(plain, 0.2).tp
    assert rw.cutpoint(found).optima == rw.cutpoint(plain).optima


def test_each_threshold_reproduces_its_point_and_no_point_repeats():
    curve = rw.time_roc(**cohort(competing=True), horizon=3, direction="lower", **EVENT_FREE)
    tables = [rw.at_threshold(curve, threshold) for threshold in curve.thresholds]
    np.testing.assert_allclose([table.sensitivity.value for table in tables], curve.tpr)
    np.testing.assert_allclose([table.fpr.value for table in tables], curve.fpr)
    assert np.all(np.diff(curve.fpr + curve.tpr) > 0)


def test_the_positive_predictive_value_does_not_depend_on_who_is_a_control():
    data = cohort(competing=True)
    curves = [rw.time_roc(**data, horizon=3, **more) for more in ({"cause": 1}, EVENT_FREE)]
    for threshold in np.unique(data["score"][data["event"] > 0])[:-4]:
        first, second = (rw.at_threshold(curve, threshold).ppv for curve in curves)
        assert (first.value, first.low) == pytest.approx((second.value, second.low))


def test_each_resample_estimates_its_own_censoring_weights():
    data = cohort(n=80)
    scored = rw.time_roc(**data, horizon=3, censoring="marginal")._scored()
    resampler = Resampler(scored.rows, Options(resamples=20))
    cases = scored.resampled(resampler, lambda positives, _: positives.sum(axis=1))
    for counts, total in zip(resampler.run(lambda masses: masses), cases, strict=True):
        time, event = (np.repeat(data[key], counts.astype(int)) for key in ("time", "event"))
        survival = stats.ecdf(stats.CensoredData.right_censored(time, event == 0)).sf.evaluate(3)
        assert total / 80 == pytest.approx(1 - survival)


def test_the_chosen_cutoff_has_the_best_weighted_youden_index():
    curve = rw.time_roc(**cohort(n=150), horizon=3)
    found = rw.cutpoint(curve, resamples=200)
    assert found.table.youden.value == pytest.approx(np.max(curve.tpr - curve.fpr))
    corrected = found.corrected.sensitivity.value + found.corrected.specificity.value - 1
    assert corrected < found.table.youden.value


def test_the_band_lies_between_the_intervals_and_bonferronis():
    data, horizons = cohort(n=200), [4, 1, 2]
    found = rw.time_roc(**data, horizon=horizons)
    widest = rw.time_roc(**data, horizon=horizons, level=1 - 0.05 / 3)
    for low, high, own, outer in zip(found.low, found.high, found.auc, widest.auc, strict=True):
        assert outer.low < low < own.low < own.high < high < outer.high
    np.testing.assert_allclose(rw.time_roc(**data, horizon=[1, 2, 4]).low, found.low[[1, 2, 0]])


def test_horizons_with_the_same_cases_do_not_widen_the_band():
    found = rw.time_roc(**cohort(n=200), horizon=[2, 2.2, 2.4])
    np.testing.assert_allclose(found.low, [auc.low for auc in found.auc], atol=0.002)


def test_results_of_other_settings_are_not_compared():
    data = cohort(competing=True) | {"cause": 1}
    for first, second in [
        (rw.time_roc(**data, horizon=2), rw.time_roc(**data, horizon=3)),
        (rw.time_roc(**data, horizon=2), rw.time_roc(**data, horizon=2, controls="event_free")),
        (rw.concordance(**data), rw.concordance(**data, method="uno")),
        (rw.concordance(**data), rw.concordance(**data, tau=3)),
    ]:
        with pytest.raises(rw.InputError, match="Compute all for the same"):
            rw.compare(first, second)


def test_a_score_does_not_differ_from_itself():
    data = cohort()
    found = rw.compare(rw.time_roc(**data, horizon=3), rw.time_roc(**as_risk(**data), horizon=3))
    assert (found.difference.value, found.p) == (0, 1)


def test_a_comparison_uses_the_rows_that_both_kept():
    data = cohort(n=80)
    other = np.where(np.arange(80) < 9, np.nan, data["score"].round())
    curves = [
        rw.time_roc(**(data | {"score": x}), horizon=3, missing="drop")
        for x in (data["score"], other)
    ]
    rest = rw.time_roc(**{key: values[9:] for key, values in data.items()}, horizon=3)
    assert rw.compare(*curves).difference.value == rest.auc.value - curves[1].auc.value


def test_few_cases_are_compared_by_students_t_and_the_normal_stays_an_option():
    data = cohort(n=60) | {"event": np.ones(60)}
    scores = data["score"], np.arange(60) % 7
    a, b = (rw.time_roc(**(data | {"score": x}), horizon=1) for x in scores)
    default, normal = rw.compare(a, b), rw.compare(a, b, method="influence")
    assert default.statistic == pytest.approx(normal.statistic)
    case = data["time"] <= 1
    wins = [(x[case, None] > x[~case]) + (x[case, None] == x[~case]) / 2 for x in scores]
    gaps = [(wins[0] - wins[1]).mean(axis=axis) for axis in (0, 1)]
    parts = np.array([x.var() / len(x) for x in gaps])
    df = parts.sum() ** 2 / (parts**2 / [len(x) - 1 for x in gaps]).sum()
    assert default.p == pytest.approx(2 * stats.t.sf(abs(normal.statistic), df))
    assert normal.p == pytest.approx(2 * stats.norm.sf(abs(normal.statistic)))


def test_separate_cohorts_add_their_variances():
    a, b = (rw.time_roc(**cohort(seed), horizon=3) for seed in (1, 2))
    found = rw.compare(a, b)
    assert not found.paired
    assert found.difference.se == pytest.approx(np.hypot(a.auc.se, b.auc.se))
    assert found.df < a.n + b.n - 4


def test_a_perfect_ppv_allows_for_the_heavy_survivor_who_may_have_been_missed():
    # 20 early cases test positive; of 50 others, censoring leaves 10, who stand for 5 each.
    counts, time, event, score = [20, 40, 10], [1, 2, 4], [1, 0, 0], [1, 0, 0]
    ppv = rw.at_threshold(rw.time_roc(time, event, score, counts=counts, horizon=3), 1).ppv
    assert ppv.low == pytest.approx(rw.two_by_two(tp=20 // 5, fn=0, fp=0, tn=10).ppv.low)


def test_the_tidy_frame_has_each_horizon_as_a_group_with_its_own_test():
    data = [2, 3, 5, 8, 9, 12, 13], [1, 1, 0, 1, 1, 0, 0], [9, 5, 4, 6, 2, 1, 3]
    tidy = rw.time_roc(*data, horizon=[4, 8.5]).to_pandas("tidy").set_index(["group", "figure"])
    for horizon in (4, 8.5):
        alone = rw.time_roc(*data, horizon=horizon)
        row = tidy.loc[str(horizon), "auc"]
        assert (row.value, row.low, row.p) == (alone.auc.value, alone.auc.low, alone.p)
        assert set(alone.to_pandas("tidy").group) == {str(horizon)}
    incident = rw.incident_roc(*data, horizon=4).to_pandas("tidy").set_index("figure").group
    assert (incident["auc"], incident["concordance"]) == ("4", "")
