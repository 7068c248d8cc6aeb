"""The intervals of fitted curves and of detection against their formulas."""

import numpy as np
import pytest
from scipy import optimize, stats

import rocwise as rw

Z = stats.norm.ppf(0.975)
SIDES = np.array([-1, 1])
M, N = 40, 60


def study(seed=0):
    truth = np.arange(M + N) < M
    return truth, np.random.default_rng(seed).normal(0.9 * truth, 1 + truth / 4)


def limits(estimate):
    return np.array([estimate.low, estimate.high])


def newcombe(auc, variance):
    def model(t):
        return t * (1 - t) / (M * N) * (1 + ((M + N) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t)))

    ratio, informative = variance / model(auc), 4 * M * auc * (1 - auc)
    assert informative > 16  # so that the guard for unseen rows is idle
    scale = max(ratio, (informative * ratio + 10) / (informative + 10))
    return [
        optimize.brentq(lambda t: (auc - t) ** 2 - Z**2 * scale * model(t), auc, end)
        for end in (0, 1)
    ]


def test_the_default_intervals_of_a_binormal_fit():
    fit, t = rw.smooth(rw.roc(*study())), stats.t.ppf(0.975, M - 1)
    auc, a, b = fit.auc, fit.a, fit.b
    assert (auc.method, a.method, b.method) == ("newcombe-fitted", "t", "log-t")
    assert limits(auc) == pytest.approx(newcombe(auc.value, auc.se**2))
    assert limits(a) == pytest.approx(a.value + SIDES * t * a.se)
    assert limits(b) == pytest.approx(b.value * np.exp(SIDES * t * b.se / b.value))


def test_a_kernel_interval_spans_the_smoothed_and_the_empirical_areas():
    curve = rw.roc(*study())
    found = rw.smooth(curve, "kernel").auc
    assert found.method == "kernel-span"
    assert limits(found) == pytest.approx([newcombe(found.value, found.se**2)[0], curve.auc.high])


def test_under_weights_the_slopes_variance_is_at_least_the_models_at_kishs_sizes():
    truth, score = study()
    weights = np.where(np.abs(score - truth) < 0.5, 4.0, 1.0)  # heavy rows that say little of b
    fit = rw.smooth(rw.roc(truth, score, weights=weights), "moments")
    kish = np.array([weights[x].sum() ** 2 / np.sum(weights[x] ** 2) for x in (truth, ~truth)])
    assert fit.b.se == pytest.approx(fit.b.value * np.sqrt(np.sum(0.5 / (kish - 1))))
    assert fit._conventional().b.se < fit.b.se


@pytest.mark.parametrize("method", ["binormal", "moments", "probit", "kernel"])
def test_conventional_fits_are_inherited_and_have_walds_intervals_and_test(method):
    fit, other = (rw.smooth(rw.roc(*study(x), conventional=True), method) for x in (0, 1))
    assert fit.to_dict() == rw.smooth(rw.roc(*study()), method)._conventional().to_dict()
    for estimate in fit._main_estimates().values():
        assert limits(estimate) == pytest.approx(estimate.value + SIDES * Z * estimate.se)
    found = rw.compare(fit, other, paired=True)
    assert found.p == pytest.approx(
        2 * stats.norm.sf(abs(found.difference.value) / found.difference.se)
    )
    assert not any("rocwise" in x.text for each in (fit, found) for x in each.view().methods)


def test_conventional_moments_have_the_variance_of_normal_theory():
    fit = rw.smooth(rw.roc(*study()), "moments", conventional=True)
    a, b = fit.a.value, fit.b.value
    assert fit.a.se**2 == pytest.approx(1 / M + b**2 / N + a**2 / (2 * (M - 1)))


def wilson(x, n, z):
    return (2 * x + z**2 + z * np.sqrt(z**2 + 4 * x * (n - x) / n)) / (2 * (n + z**2))


@pytest.mark.parametrize(("hits", "alarms"), [(7, 3), (4, 6), (10, 2)])
def test_a_primes_limits_are_its_extremes_over_all_rates_within_reach(hits, alarms):
    angles = np.linspace(0, 2 * np.pi, 20_001)
    h, f = wilson(hits, 10, Z * np.cos(angles)), wilson(alarms, 10, Z * np.sin(angles))
    high, low = np.maximum(h, f), np.minimum(h, f)
    every = 0.5 + (h - f) * (1 + high - low) / (4 * high * (1 - low))
    found = rw.detection(
        hits=hits, misses=10 - hits, false_alarms=alarms, correct_rejections=10 - alarms
    ).a_prime
    assert found.method == "propagated-wilson"
    assert limits(found) == pytest.approx([every.min(), every.max()], abs=1e-5)


def test_observers_differ_by_mover_on_students_t_or_conventionally_by_walds_test():
    first = rw.detection(hits=8, misses=2, false_alarms=3, correct_rejections=7)
    second = rw.detection(hits=12, misses=8, false_alarms=9, correct_rejections=11)
    t = stats.t.ppf(0.975, 18)
    terms = [(8, 10, -1), (3, 10, 1), (12, 20, 1), (9, 20, -1)]
    reaches = [
        stats.norm.ppf(wilson(x, n, side * t)) - stats.norm.ppf(x / n) for x, n, side in terms
    ]
    gap = first.d_prime.value - second.d_prime.value
    assert rw.compare(first, second).difference.low == pytest.approx(gap - np.linalg.norm(reaches))
    z = gap / np.hypot(first.d_prime.se, second.d_prime.se)
    assert rw.compare(first, second, conventional=True).p == pytest.approx(2 * stats.norm.sf(z))


def test_both_commands_take_the_switch(cli):
    counts = ["--hits", 63, "--misses", 37, "--false-alarms", 28, "--correct-rejections", 72]
    assert cli("detection", *counts, "--conventional", "--json").json["a_prime"]["method"] == "wald"
    given = ["--example", "--truth", "diagnosis", "--positive", "malignant", "--score", "radius"]
    assert cli("smooth", *given, "--conventional", "--json").only["b"]["method"] == "wald"
