"""The intervals of thresholds and corrected rates against their formulas."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rocwise as rw

Z = stats.norm.ppf(0.975)


def study(size=60):
    truth = np.arange(2 * size) < size
    return truth, np.random.default_rng(0).normal(truth * 1.2)


def wilson(p, n):
    return (2 * n * p + Z**2 + np.array([-Z, Z]) * np.sqrt(Z**2 + 4 * n * p * (1 - p))) / (
        2 * (n + Z**2)
    )


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("options", [{}, {"criterion": "specificity", "at_least": 0.6}])
def test_the_lenient_limit_spans_the_gap_to_a_floor(sign, options):
    score = np.r_[np.zeros(90), np.linspace(7, 9, 10), np.zeros(10), np.linspace(5.5, 9.5, 90)]
    curve = rw.roc(np.arange(200) >= 100, sign * score, direction="higher" if sign > 0 else "lower")
    found = rw.cutpoint(curve, resamples=200, **options).threshold
    assert (found.value, found.low if sign > 0 else found.high) == (sign * 5.5, 0)


@pytest.mark.parametrize("ceiling", [False, True])
def test_a_limit_crosses_a_run_of_one_class_to_a_floor_or_a_ceiling(ceiling):
    score = np.r_[
        np.zeros(80),
        np.linspace(1, 2, 10),
        np.linspace(7, 9, 10),
        np.zeros(30),
        np.linspace(5, 9.5, 70),
    ]
    truth = np.arange(200) >= 100
    curve = rw.roc(~truth, -score) if ceiling else rw.roc(truth, score)
    found = rw.cutpoint(curve, resamples=200).threshold
    assert (found.value, found.high if ceiling else found.low) == (-2 if ceiling else 5, 0)


@pytest.mark.parametrize(
    ("ratings", "low"),
    [
        ([1, 2, 3, 4], 3),
        ([1.0, 2.0, 3.0, 4.0], 3),
        (pd.Series(pd.Categorical(list("abcd"), ordered=True)), "c"),
        ([0, 10, 20, 30], 10),
        ([0.5, 1.5, 2.5, 3.5], 1.5),
    ],
)
@pytest.mark.parametrize("options", [{}, {"criterion": "specificity", "at_least": 0.7}])
def test_there_is_no_gap_between_categories_or_neighbouring_whole_numbers(ratings, low, options):
    score = pd.concat([pd.Series(ratings)] * 2, ignore_index=True)
    curve = rw.roc([0] * 4 + [1] * 4, score, counts=[400, 400, 100, 100, 100, 100, 400, 400])
    found = rw.cutpoint(curve, resamples=100, **options).threshold
    assert (found.low, found.high) == (low, ratings[2])


def test_the_conventional_interval_is_the_plain_percentile_one():
    truth, score = study()
    for options in [{}, {"criterion": "sensitivity", "at_least": 0.8}]:
        cut = rw.cutpoint(rw.roc(truth, score), conventional=True, resamples=201, **options)
        chosen = np.sort(score)[::-1][cut._bootstrap.point - 1]
        assert cut.threshold.method == "bootstrap"
        assert [cut.threshold.low, cut.threshold.high] == list(np.sort(chosen)[[5, 195]])


def test_the_default_interval_is_expanded_and_takes_in_what_one_error_would_change():
    truth, score = study()
    cut = rw.cutpoint(rw.roc(truth, score), resamples=400)
    thresholds = np.r_[np.inf, np.sort(score)[::-1]]
    tp, fp = ((score[side] >= thresholds[:, None]).sum(axis=1) for side in (truth, ~truth))
    at, tail = (
        list(thresholds).index(cut.threshold.value),
        stats.norm.sf(stats.t.ppf(0.975, 59) * (60 / 59) ** 0.5),
    )
    youden = (tp - fp) / 60
    strict = np.flatnonzero(youden >= tp[at] / 60 - (fp[at] + 1) / 61 - 1e-12).min()
    lenient = np.flatnonzero(youden >= tp[at] / 61 - fp[at] / 60 - 1e-12).max()
    first = min(strict, np.sort(cut._bootstrap.first)[int(399 * tail)])
    last = max(lenient, np.sort(cut._bootstrap.last)[399 - int(399 * tail)])
    assert cut.threshold.method == "expanded-bootstrap"
    assert (cut.threshold.low, cut.threshold.high) == (thresholds[last + 1], thresholds[first])


def test_a_kept_rates_limits_are_order_statistics():
    truth, score = study()
    found = rw.cutpoint(rw.roc(truth, score), "sensitivity", at_least=0.8).threshold
    cases, margin = np.sort(score[truth])[::-1], Z * (60 * 0.8 * 0.2) ** 0.5 + 0.5
    assert found.method == "quantile"
    assert found.high == cases[int(48 - margin)]
    assert found.low == score[score < cases[int(48 + margin)]].max()


@pytest.mark.parametrize("rate", ["sensitivity", "specificity"])
def test_a_corrected_rate_has_wilsons_interval_widened_by_its_correction(rate):
    cut = rw.cutpoint(rw.roc(*study()), resamples=200)
    own, textbook = (getattr(each.corrected, rate) for each in (cut, cut._conventional()))
    p, optimism = own.value, getattr(cut.table, rate).value - own.value
    size = p * (1 - p) / (p * (1 - p) / 60 + optimism**2)
    assert (own.method, textbook.method) == ("corrected-wilson", "wilson")
    assert [own.low, own.high] == pytest.approx(wilson(p, size))
    assert [textbook.low, textbook.high] == pytest.approx(wilson(p, 60))


def test_the_command_is_conventional_in_its_comparison_too(cli):
    given = ["cutpoint", "--example", "--truth", "diagnosis", "--positive", "malignant"]
    given += ["--score", "radius", "--score", "texture", "--conventional"]
    found = cli(*given, "--resamples", 50, "--json").json
    assert found["cutpoints"]["radius"]["threshold"]["method"] == "bootstrap"
    assert found["comparison"]["difference"]["method"] == "bootstrap"
    assert "--conventional cannot apply" in cli(*given, "--hull").err
