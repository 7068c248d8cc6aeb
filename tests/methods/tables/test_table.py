import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn import metrics

import rocwise as rw
from rocwise.core.metrics import METRICS

CELLS = ("tp", "fn", "fp", "tn")


def table(*counts, **options):
    return rw.two_by_two(**dict(zip(CELLS, counts, strict=True)), **options)


def study(size=80, seed=0):
    random = np.random.default_rng(seed)
    truth = random.random(size) < 0.4
    return truth, random.normal(truth).round(1), random


def numbers(result):
    return np.array([[(e := getattr(result, key)).value, e.low, e.high] for key in METRICS])


@pytest.mark.parametrize("key", METRICS)
@pytest.mark.parametrize("prevalence", [None, 0.2])
def test_gradients_match_finite_differences(key, prevalence):
    metric, mass = METRICS[key].at(prevalence), np.array([7.0, 3, 5, 11])
    steps = [(metric(*mass + h) - metric(*mass - h)) / 2e-6 for h in 1e-6 * np.eye(4)]
    np.testing.assert_allclose(metric.gradient(mass), steps, atol=1e-7)


@pytest.mark.parametrize("key", METRICS)
def test_a_metric_is_by_class_just_where_prevalence_does_not_move_it(key):
    metric = METRICS[key]
    assert metric.by_class == np.isclose(metric(7, 3, 5, 11), metric(70, 30, 5, 11))


@pytest.mark.parametrize("counts", [(3, 4, 6, 13), (18, 7, 0, 40), (1, 0, 50, 949)])
@pytest.mark.parametrize("key", ["youden", "kappa", "mcc", "f2", "lr_negative"])
def test_propagated_limits_are_the_extremes_over_all_rates_within_reach(counts, key):
    tp, fn, fp, tn = counts
    random, size = np.random.default_rng(0), sum(counts)
    deviates = random.normal(size=(3, 200_000))
    deviates *= stats.norm.ppf(0.975) / np.linalg.norm(deviates, axis=0)
    hit, passed, ill = (
        np.clip((2 * x + z**2 + z * np.sqrt(z**2 + 4 * x * (n - x) / n)) / (2 * (n + z**2)), 0, 1)
        for (x, n), z in zip([(tp, tp + fn), (tn, fp + tn), (tp + fn, size)], deviates, strict=True)
    )
    every = METRICS[key](ill * hit, ill * (1 - hit), (1 - ill) * (1 - passed), (1 - ill) * passed)
    found = getattr(table(*counts), key)
    assert (found.low, found.high) == pytest.approx((every.min(), every.max()), abs=3e-4)


@pytest.mark.parametrize("interval", ["wilson", "exact", "wald"])
def test_any_pattern_of_empty_cells_keeps_intervals_that_hold_their_estimates(interval):
    for counts in list(itertools.product([0, 3], repeat=4))[1:]:
        found = table(*counts, interval=interval)
        assert found.to_dict()
        for (value, low, high), metric in zip(numbers(found), METRICS.values(), strict=True):
            if np.isnan(value):
                assert any(metric.label in note for note in found.notes)
            else:
                assert metric.bounds[0] <= low <= value <= high <= metric.bounds[1]
                assert low < high or interval == "wald", (counts, metric.label)


def test_undefined_is_not_zero_and_infinite_keeps_a_lower_limit():
    assert np.isnan(table(0, 5, 0, 9).ppv.value)
    ratio = table(18, 7, 0, 40).lr_positive
    assert 1 < ratio.low < ratio.value == ratio.high == np.inf


def test_huge_counts_do_not_overflow():
    small, huge = table(3, 4, 6, 13), table(*(x * 10**15 for x in (3, 4, 6, 13)))
    np.testing.assert_allclose(numbers(huge), numbers(small)[:, [0, 0, 0]], atol=1e-6)


def test_predictive_values_at_a_prevalence_take_their_limits_from_the_likelihood_ratios():
    found = table(90, 10, 5, 95, prevalence=0.01)
    for part in ("value", "low", "high"):
        odds = getattr(found.lr_positive, part) / 99
        assert getattr(found.ppv, part) == pytest.approx(odds / (1 + odds))
    assert found.accuracy.value == pytest.approx(0.01 * 0.9 + 0.99 * 0.95)
    assert "stated prevalence of 1%" in str(found)


def test_chance_is_a_classifier_that_guesses_as_many_positives():
    chance = table(30, 10, 20, 40).chance
    expected = {"sensitivity": 0.5, "ppv": 0.4, "accuracy": 0.5, "kappa": 0, "dor": 1}
    assert {key: chance[key] for key in expected} == pytest.approx(expected)


def test_a_table_below_the_diagonal_says_what_its_mirror_scores():
    assert "sensitivity of 0.760 and a specificity of 0.880" in table(24, 76, 88, 12).notes[0]


def test_text_labels_both_axes_and_shows_n_of_n():
    text = " ".join(str(table(3, 4, 6, 13)).split())
    assert "Truth: positive Truth: negative Total Test positive 3 6 9" in text
    assert "Sensitivity 0.429 (0.158 to 0.750) 3/7 0.346" in text


def test_weighted_figures_match_scikit_learn_at_any_scale_of_weights():
    truth, score, random = study()
    weights = random.random(80) + 0.1
    found, scaled = (
        rw.at_threshold(rw.roc(truth, score, weights=weights * k), 0.5) for k in (1, 1e9)
    )
    given = {"y_true": truth, "y_pred": score >= 0.5, "sample_weight": weights}
    assert found.mcc.value == pytest.approx(metrics.matthews_corrcoef(**given))
    assert found.f_beta(3).value == pytest.approx(metrics.fbeta_score(**given, beta=3))
    np.testing.assert_allclose(numbers(found), numbers(scaled), atol=1e-7)


def test_counts_equal_repeated_rows_and_totals():
    truth, score, random = study()
    counts = random.integers(1, 4, 80)
    counted = rw.at_threshold(rw.roc(truth, score, counts=counts), 0.5)
    repeated = rw.confusion(truth.repeat(counts), (score >= 0.5).repeat(counts))
    for other in (repeated, table(*(getattr(counted, cell) for cell in CELLS))):
        np.testing.assert_array_equal(numbers(counted), numbers(other))


def test_copies_of_a_row_in_one_cluster_add_nothing():
    truth, score, _ = study()
    once = rw.at_threshold(rw.roc(truth, score), 0.5)
    copies = rw.roc(truth.repeat(5), score.repeat(5), cluster=np.arange(80).repeat(5))
    np.testing.assert_allclose(numbers(rw.at_threshold(copies, 0.5)), numbers(once), rtol=0.06)


def test_swapping_the_classes_mirrors_the_table():
    found, swapped = table(7, 3, 5, 11), table(11, 5, 3, 7)
    for one, other in [("sensitivity", "specificity"), ("ppv", "npv"), ("mcc", "mcc")]:
        assert str(getattr(found, one)) == str(getattr(swapped, other))


def test_a_threshold_counts_its_own_score_in_either_direction():
    truth, score = [0, 0, 1, 1], [1, 2, 2, 3]
    higher = rw.at_threshold(rw.roc(truth, score), 2)
    lower = rw.at_threshold(rw.roc(truth, score, direction="lower"), 2)
    assert (higher.rule, higher.tp, higher.fp) == (">= 2", 2, 1)
    assert (lower.rule, lower.tp, lower.fp) == ("<= 2", 1, 2)
    assert rw.at_threshold(rw.roc(truth, score), None).detection_prevalence.value == 0


def test_a_curve_without_rows_gives_a_table_that_pickles_and_refuses_pairing():
    import duckdb

    truth, score, _ = study()
    data = pd.DataFrame({"y": truth, "s": np.r_[np.nan, score[1:]]})
    curve = rw.roc("y", "s", data=duckdb.from_df(data), missing="drop")
    a, b = (rw.at_threshold(curve, threshold) for threshold in (0.5, 1))
    expected = rw.at_threshold(rw.roc("y", "s", data=data, missing="drop"), 0.5)
    assert str(pickle.loads(pickle.dumps(a))) == str(expected)
    assert a.n_dropped == 1
    with pytest.raises(rw.InputError, match="paired=False"):
        rw.compare(a, b)
    assert rw.compare(a, b, paired=False).difference.value > 0


@pytest.mark.parametrize("key", ["specificity", "ppv", "kappa", "lr_positive"])
def test_influence_values_match_finite_differences(key):
    truth, score, random = study(30)
    weights = random.random(30) + 0.5
    weights /= weights.mean()

    def at(w):
        return rw.at_threshold(rw.roc(truth, score, weights=w), 0.3)._measure(key)

    steps = [(at(weights + h).value - at(weights - h).value) / 2e-6 for h in 1e-6 * np.eye(30)]
    np.testing.assert_allclose(at(weights).influence().values, steps, atol=1e-6)


@pytest.mark.parametrize(("first", "second", "rest"), [(13, 1, 56), (0, 4, 6), (0, 0, 20)])
def test_paired_limits_invert_the_score_test_at_the_constrained_maximum(first, second, rest):
    truth, counts, size = [1, 1, 1, 0], [first, second, rest, 5], first + second + rest
    a, b = (rw.confusion(truth, calls, counts=counts) for calls in ([1, 0, 1, 0], [0, 1, 1, 0]))
    found = rw.compare(a, b, paired=True).difference
    for null in (found.low, found.high):
        share = optimize.minimize_scalar(
            lambda q, d=null: -np.dot([first, second, rest], np.log([q + d, q, 1 - 2 * q - d])),
            bounds=(max(0, -null), (1 - null) / 2),
            options={"xatol": 1e-12},
        ).x
        z = (found.value - null) / np.sqrt((2 * share + null - null**2) / size)
        assert abs(z) == pytest.approx(1.959964, abs=1e-4)


def test_unpaired_difference_is_newcombes_hybrid_interval():
    # His worked example: 56/70 against 48/80.
    found = rw.compare(table(56, 14, 1, 9), table(48, 32, 2, 8))
    assert (found.difference.low, found.difference.high) == pytest.approx(
        (0.0524, 0.3339), abs=1e-4
    )
    assert not found.paired
    assert list(found.also) == ["specificity"]


@pytest.mark.parametrize("metric", ["sensitivity", "ppv", "kappa"])
def test_a_table_against_itself_differs_by_nothing(metric):
    truth, score, _ = study()
    found = rw.at_threshold(rw.roc(truth, score), 0.5)
    same = rw.compare(found, found, metric=metric)
    assert (same.difference.value, same.p) == (0, 1)


def test_the_bootstrap_of_a_difference_agrees_with_its_influence_values():
    truth, score, random = study(400)
    a, b = (
        rw.at_threshold(rw.roc(truth, s), 0.5) for s in (score, score + random.normal(size=400))
    )
    errors = [rw.compare(a, b, metric="ppv", method=m).difference.se for m in ("bootstrap", None)]
    assert errors[0] == pytest.approx(errors[1], rel=0.08)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: table(1, 2, 3, -1), "tn is -1"),
        (lambda: table(1.5, 2, 3, 4), "whole number"),
        (lambda: table(0, 0, 0, 0), "All four"),
        (lambda: table(1, 2, 3, 4, level=95), "give 0.95"),
        (lambda: table(1, 2, 3, 4, prevalence=5), "give 0.05"),
        (lambda: table(1, 2, 3, 4, interval="jeffreys"), "'wilson'"),
        (lambda: table(1, 2, 3, 4).f_beta(0), "beta"),
        (lambda: rw.at_threshold([0, 1], 1), "takes a curve"),
        (lambda: rw.at_threshold(rw.roc([0, 1], [1, 2]), np.nan), "threshold is nan"),
        (lambda: rw.confusion([0, 1], [0, 1], weights=[1, 2], interval="exact"), "plain counts"),
        (lambda: rw.compare(table(1, 2, 3, 4), table(1, 2, 3, 4, prevalence=0.1)), "prevalence"),
    ],
)
def test_bad_input_raises(call, message):
    with pytest.raises(rw.InputError, match=message):
        call()
