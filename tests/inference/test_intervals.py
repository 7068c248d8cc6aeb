import pickle

import numpy as np
import pytest
from scipy import stats

import rocwise as rw
from rocwise.core.multiplicity import holm
from rocwise.inference import pivots
from rocwise.inference.auc_interval import auc_interval
from rocwise.inference.mover import mover
from rocwise.inference.proportions import wilson

PIVOTS = [
    pivots.Wald(0.3, 0.1),
    pivots.Wald(0.3, 0.1, df=7),
    pivots.TransformedWald(0.9, 0.05, bounds=(0, 1)),
    pivots.TransformedWald(-0.2, 0.3, bounds=(-1, 1)),
    pivots.TransformedWald(3, 2, bounds=(0, np.inf)),
    wilson(0.2, 15),
    auc_interval(0.8, 0.004, 20, 30),
    mover(wilson(0.2, 15), wilson(0.7, 9), 0.3),
    pivots.BootstrapPercentile.of(0.9, np.random.default_rng(0).gamma(1, size=2000)),
    pivots.BootstrapPercentile.of(0.9, np.random.default_rng(0).gamma(1, size=2000), 0.05),
]


@pytest.mark.parametrize("pivot", PIVOTS)
@pytest.mark.parametrize("level", [0.8, 0.95])
def test_p_is_alpha_at_the_limits(pivot, level):
    low, high = pivot.limits(level)
    assert low < pivot.value < high
    assert pivot.p(low) == pytest.approx(1 - level)
    assert pivot.p(low, "greater") == pytest.approx((1 - level) / 2)
    assert pivot.p(high, "less") == pytest.approx((1 - level) / 2)


@pytest.mark.parametrize(("hits", "size"), [(0, 10), (3, 7), (29, 29)])
def test_wilson_matches_scipy(hits, size):
    expected = stats.binomtest(hits, size).proportion_ci(0.9, "wilson")
    assert wilson(hits / size, size).limits(0.9) == pytest.approx(tuple(expected), abs=1e-12)


def test_an_infinite_limit_carries_into_a_difference():
    open_ended = pivots.ExplicitLimits(2, 1, lambda z: np.inf if z > 0 else 2 + z)
    found = mover(pivots.Wald(3, 1), open_ended)
    assert found.limits(0.95) == pytest.approx((-np.inf, 1 + 1.96 * np.sqrt(2)), abs=1e-3)
    assert found.p(0) == pytest.approx(1)


def test_bca_matches_scipy():
    values = np.random.default_rng(0).gamma(0.7, size=40)
    expected = stats.bootstrap([values], np.mean, n_resamples=20_000, random_state=1)
    centred = values - values.mean()
    skew = np.sum(centred**3) / (6 * np.sum(centred**2) ** 1.5)
    found = pivots.BootstrapPercentile.of(values.mean(), expected.bootstrap_distribution, skew)
    assert found.limits(0.95) == pytest.approx(tuple(expected.confidence_interval), abs=1e-4)


def test_holm_steps_down_and_passes_over_undefined_tests():
    found = holm(np.array([0.04, np.nan, 0.01, 0.03]))
    np.testing.assert_allclose(found, [0.06, np.nan, 0.03, 0.06])


def test_reading_a_value_does_not_wait_for_its_interval():
    calls = []
    estimate = rw.Estimate._deferred(0.5, lambda: calls.append(1) or (0.4, 0.6, 0.05), 0.9, "test")
    assert (float(estimate), f"{estimate:.1f}", calls) == (0.5, "0.5", [])
    assert pickle.loads(pickle.dumps(estimate)) == rw.Estimate(0.5, 0.4, 0.6, 0.05, 0.9, "test")
    assert (estimate.low, estimate.high, calls) == (0.4, 0.6, [1])


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ((0.73141, 0.73112, 0.73170), "0.73141 (95% CI 0.73112 to 0.73170)"),
        ((37.361, 22.9, 60.93), "37.36 (95% CI 22.90 to 60.93)"),
        ((2.45, 0.055, 1256), "2.45 (95% CI 0.06 to 1256.00)"),
        ((np.inf, 2.5, np.inf), "inf (95% CI 2.500 to inf)"),
        ((-1e-9, -0.2, 0.2), "0.000 (95% CI -0.200 to 0.200)"),
        ((np.nan,), "undefined"),
    ],
)
def test_estimates_print_the_digits_that_matter(numbers, text):
    assert str(rw.Estimate(*numbers)) == text
