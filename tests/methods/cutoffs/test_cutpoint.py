import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import rocwise as rw
from rocwise.core.resampling import Resampler


def study(size=60, seed=0, digits=1):
    random = np.random.default_rng(seed)
    truth = random.random(size) < 0.4
    return truth, random.normal(truth).round(digits), random


def summary(cut):
    estimates = cut.threshold, cut.corrected.sensitivity, cut.corrected.specificity
    return np.array([[e.value, e.low, e.high] for e in estimates])


def slow_choice(truth, score, times, objective):
    """The rule for ties in exact fractions: the threshold, its sensitivity and its specificity."""
    m, n, rows = int(times[truth].sum()), int(times[~truth].sum()), []
    for threshold in [np.inf, *np.unique(score[times > 0])[::-1]]:
        tp, fp = (int(times[side & (score >= threshold)].sum()) for side in (truth, ~truth))
        hit, passed = Fraction(tp, m), Fraction(n - fp, n)
        rows.append(((objective(tp, fp, hit, passed), hit + passed), threshold, hit, passed))
    best = [row[1:] for row in rows if row[0] == max(row[0] for row in rows)]
    return best[len(best) // 2]


@pytest.mark.parametrize(
    ("criterion", "options", "objective"),
    [
        ("youden", {}, lambda tp, fp, hit, passed: hit + passed),
        ("cost", {"cost_fn": 2}, lambda tp, fp, hit, passed: 2 * tp - fp),
        ("specificity", {"at_least": 0.75}, lambda tp, fp, hit, passed: hit - 2 * (passed < 0.75)),
    ],
)
def test_the_correction_matches_a_slow_bootstrap(criterion, options, objective):
    truth, score, _ = study(40)
    curve = rw.roc(truth, score)
    cut, sample = rw.cutpoint(curve, criterion, resamples=30, **options), curve._scored()
    classes = None if criterion == "cost" else truth
    optimism = []
    for times in Resampler(sample.rows, cut.options, classes, sample.order()).run(lambda x: x):
        threshold, hit, passed = slow_choice(truth, score, times, objective)
        called = score >= threshold
        optimism.append([hit - called[truth].mean(), passed - 1 + called[~truth].mean()])
    threshold, *apparent = slow_choice(truth, score, np.ones(40), objective)
    expected = np.array(apparent, float) - np.mean(optimism, axis=0)
    np.testing.assert_allclose(summary(cut)[:, 0], [threshold, *expected])


def test_correction_takes_off_much_of_what_pure_noise_seems_to_give():
    random, truth, found = np.random.default_rng(0), np.arange(60) < 30, []
    for _ in range(40):
        cut = rw.cutpoint(rw.roc(truth, random.random(60)), resamples=50)
        found.append([cut.value, summary(cut)[1:, 0].sum() - 1])
    apparent, corrected = np.mean(found, axis=0)
    assert corrected < 0.6 * apparent


def test_row_order_and_increasing_transforms_change_nothing():
    truth, score, random = study()
    order = random.permutation(60)
    expected = summary(rw.cutpoint(rw.roc(truth, score), resamples=100))
    found = summary(rw.cutpoint(rw.roc(truth[order], score[order] ** 3), resamples=100))
    np.testing.assert_allclose(found, [expected[0] ** 3, *expected[1:]])


def test_lower_scores_mirror_the_cut_off():
    truth, score, _ = study()
    higher = summary(rw.cutpoint(rw.roc(truth, score), resamples=100))
    lower = summary(rw.cutpoint(rw.roc(truth, -score, direction="lower"), resamples=100))
    np.testing.assert_allclose(lower, [-higher[0, [0, 2, 1]], *higher[1:]])


def test_counts_equal_repeated_rows_and_the_scale_of_weights_changes_nothing():
    truth, score, random = study()
    k = random.integers(1, 4, 60)
    for pair in [
        (rw.roc(truth, score, counts=k), rw.roc(truth.repeat(k), score.repeat(k))),
        (rw.roc(truth, score, weights=k), rw.roc(truth, score, weights=k * 1e-7)),
    ]:
        np.testing.assert_allclose(*(summary(rw.cutpoint(c, "f1", resamples=100)) for c in pair))


def test_clusters_widen_the_intervals():
    truth, score, _ = study()
    rows = truth.repeat(6), score.repeat(6)
    plain, clustered = (
        summary(rw.cutpoint(rw.roc(*rows, cluster=cluster), resamples=200))
        for cluster in (None, np.arange(60).repeat(6))
    )
    assert np.all(np.diff(clustered[:, 1:]) > np.diff(plain[:, 1:]))


def test_the_compiled_path_gives_one_result_on_any_number_of_threads(monkeypatch):
    truth, score, _ = study(2600, digits=3)
    found = []
    for threads in "12":
        monkeypatch.setenv("ROCWISE_THREADS", threads)
        found.append(summary(rw.cutpoint(rw.roc(truth, score))))
    np.testing.assert_array_equal(*found)


@pytest.mark.parametrize(
    ("score", "rule"),
    [
        (np.array([0, 0, 1, 1]) + 2**53, ">= 9007199254740993"),
        (np.array([0.1, 0.1, 0.7, 0.7], np.float32), ">= 0.7"),
        ([0.3, 0.3, 0.1 + 0.2, 0.1 + 0.2], ">= 0.30000000000000004"),
        ([1e-300, 1e-300, 2e-300, 2e-300], ">= 2e-300"),
        ([0, 0, np.inf, np.inf], ">= inf"),
        (pd.Series(pd.Categorical(list("zzaa"), list("za"), ordered=True)), ">= a"),
    ],
)
def test_the_threshold_keeps_the_scores_type_and_reproduces_its_table(score, rule):
    score = np.array(score) if isinstance(score, list) else score
    cut = rw.cutpoint(rw.roc([0, 0, 1, 1], score), resamples=20)
    assert cut.threshold.rule == rule
    assert str(cut.threshold).startswith(rule)
    assert list(score >= cut.threshold.value) == [False, False, True, True]
    assert pickle.loads(pickle.dumps(cut)).to_dict() == cut.to_dict()
    assert len(cut.to_pandas()) == len(cut.to_polars())
    assert cut._repr_html_()
    assert cut.charts()["criterion"]()


def test_calling_nobody_positive_can_be_best_even_beside_an_infinite_score():
    curve = rw.roc([0, 0, 0, 1, 1, 0], [np.inf, 5, 4, 3, 2, 1])
    cut = rw.cutpoint(curve, "accuracy", resamples=50)
    assert (cut.optima, cut.threshold.score, cut.threshold.rule) == (
        (None,),
        None,
        "nobody positive",
    )
    assert rw.at_threshold(curve, cut.threshold).fp == cut.table.fp == 0
    assert (cut.corrected.sensitivity.value, cut.corrected.specificity.value) == (0, 1)
    assert any("nobody positive" in note for note in cut.notes)


def test_ties_in_a_kept_rate_go_to_the_threshold_that_is_better_on_it():
    cut = rw.cutpoint(rw.roc([1, 0, 0, 0, 0, 1], [6, 5, 4, 3, 2, 1]), "specificity", at_least=0.5)
    assert (cut.optima, cut.threshold.value) == ((4, 5, 6), 6)


def test_a_high_quantile_of_few_rows_has_an_open_limit():
    truth, score, _ = study()
    cut = rw.cutpoint(rw.roc(truth, score), "sensitivity", at_least=0.95, resamples=20)
    assert cut.threshold.low == -np.inf < cut.threshold.high < np.inf
    assert any("infinite limit" in note for note in cut.notes)


def test_separated_classes_give_intervals_of_real_width():
    found = summary(rw.cutpoint(rw.roc(np.arange(20) >= 10, np.arange(20)), resamples=200))
    assert found[0, 1] < found[0, 0] == 10
    assert np.all(found[1:, 1] < 0.8)


def test_one_positive_row_gives_the_cut_off_but_no_bootstrap():
    cut = rw.cutpoint(rw.roc([0, 0, 1], [1, 2, 3]))
    assert str(cut.threshold) == ">= 3"
    assert np.isnan(cut.corrected.sensitivity.value)
    assert any("too small" in note for note in cut.notes)


def test_a_function_equals_the_named_criterion_at_any_scale_and_pickles():
    curve = rw.roc(*study()[:2])
    own = rw.cutpoint(curve, lambda tn, fp, fn, tp: 1e-20 * (tp + tn), resamples=50)
    loaded = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(own))))
    named = rw.cutpoint(curve, "accuracy", resamples=50)
    assert loaded.optima == named.optima
    np.testing.assert_allclose(summary(loaded)[1:], summary(named)[1:])
    assert loaded.threshold == own.threshold


def test_accuracy_at_an_even_prevalence_is_youdens_index():
    curve = rw.roc(*study()[:2])
    assert rw.cutpoint(curve, "accuracy", prevalence=0.5).optima == rw.cutpoint(curve).optima


def test_reading_the_cut_off_does_not_resample(monkeypatch):
    monkeypatch.setattr(Resampler, "run", None)
    cut = rw.cutpoint(rw.roc(*study()[:2]))
    assert cut.threshold.value in cut.optima
    assert cut.table.youden.value == pytest.approx(cut.value)


def test_a_comparison_chooses_both_cut_offs_again_on_the_shared_rows():
    truth, score, random = study()
    other = np.where(np.arange(60) < 10, np.nan, random.normal(truth))
    a, b = (rw.cutpoint(rw.roc(truth, s, missing="drop"), resamples=50) for s in (score, other))
    expected = rw.cutpoint(rw.roc(truth[10:], score[10:])).value - b.value
    assert rw.compare(a, b, resamples=50).difference.value == pytest.approx(expected)


def test_a_time_dependent_curve_without_censoring_gives_the_plain_curves_cut_offs():
    random = np.random.default_rng(0)
    score = random.normal(size=80)
    time = random.exponential(np.exp(-score))
    timed, plain = rw.time_roc(time, np.ones(80), score, horizon=1), rw.roc(time <= 1, score)
    assert rw.cutpoint(timed).optima == rw.cutpoint(plain).optima
    zones = [rw.grey_zone(curve, resamples=20) for curve in (timed, plain)]
    assert zones[0].to_dict()["undecided"]["value"] == pytest.approx(zones[1].undecided.value)
    assert rw.hull(timed).auc == pytest.approx(rw.hull(plain).auc)


@pytest.mark.parametrize(
    ("criterion", "options", "message"),
    [
        ("best", {}, "'youden'"),
        ("youden", {"at_least": 0.9}, "at_least= applies"),
        ("youden", {"cost_fn": 2}, "Costs apply"),
        ("sensitivity", {}, "at_least=0.9"),
        ("sensitivity", {"at_least": 90}, "give 0.9"),
        ("cost", {}, "cost_fn=5"),
        ("cost", {"cost_fn": -1}, "above 0"),
        ("f1", {"stratified": True}, "depends on prevalence"),
        ("youden", {"resamples": 0}, "resamples"),
        (lambda a, b: a, {}, "by those names"),
        (lambda tp, fn, fp, tn: max(tp, fp), {}, "arrays of counts"),
        (lambda tp, fn, fp, tn: 1, {}, "a number for each"),
        (lambda tp, fn, fp, tn: tp * np.nan, {}, "undefined at every threshold"),
    ],
)
def test_bad_options_raise(criterion, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.cutpoint(rw.roc(*study()[:2]), criterion, **options)
