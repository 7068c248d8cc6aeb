"""Each default interval against its formula in the manual, and the conventional ones."""

import numpy as np
import pytest
from scipy import stats
from scipy.optimize import brentq, root
from scipy.special import expit, logit

import rocwise as rw

RANDOM = np.random.default_rng(0)
RISK = RANDOM.beta(2, 4, 80)
OLD = expit(0.5 * logit(RISK) + RANDOM.normal(0, 0.5, 80))
TRUTH = RANDOM.random(80) < RISK
CURVE, OLD_CURVE = rw.roc(TRUTH, RISK), rw.roc(TRUTH, OLD, name="old")
Z, T = stats.norm.ppf(0.975), stats.t.ppf(0.975, TRUTH.sum() - 1)


def limits(estimate):
    return estimate.low, estimate.high


def recalibrated(risk):
    terms = np.array([np.ones(80), logit(risk)])
    return expit(root(lambda b: terms @ (TRUTH - expit(b @ terms)), [0, 1], tol=1e-13).x @ terms)


def inflation(if_event, if_not, q):
    model = np.sum(q * if_event**2 + (1 - q) * if_not**2)
    r = np.sum(np.where(TRUTH, if_event, if_not) ** 2) / model
    informative = model**2 / np.sum(q * if_event**4 + (1 - q) * if_not**4)
    return max(1, (informative * r + 10) / (informative + 10) / r)


def skewed(value, if_event, if_not, q, variance):
    terms, model = np.where(TRUTH, if_event, if_not), np.sum(q * if_event**2 + (1 - q) * if_not**2)
    informative = model**2 / np.sum(q * if_event**4 + (1 - q) * if_not**4)
    expected = np.sum(q * if_event**3 + (1 - q) * if_not**3) / model**1.5
    observed = np.sum(terms**3) / np.sum(terms**2) ** 1.5
    slope = (informative * observed + 10 * expected) / (informative + 10) * np.sqrt(variance)
    shifts = np.sort(np.roots([1, -(T**2) * slope, -(T**2) * variance]))
    return value + np.sqrt(inflation(if_event, if_not, q)) * shifts


def smoother(risk, mass, span):
    """The matrix that takes the rates at distinct risks to their local parabolas."""
    rows = []
    for at in risk:
        distance = np.abs(risk - at)
        reach = np.sort(distance.repeat(mass))[int(span * mass.sum() + 1e-5) - 1]
        weight = mass * np.clip(1 - (distance / reach) ** 3, 0, 1) ** 3
        terms = np.vander(risk - at, 3)
        rows.append(np.linalg.solve(terms.T * weight @ terms, terms.T * weight)[-1])
    return np.array(rows)


def wavy(random, n=2000):
    risk = random.uniform(0.1, 0.9, n)
    return rw.roc(random.random(n) < risk + 0.09 * np.sin(7.5 * np.pi * (risk - 0.1)), risk)


def test_the_brier_score_has_a_skewed_score_interval_with_a_shrunken_variance():
    errors, found = (TRUTH - RISK) ** 2, rw.calibration(CURVE).brier
    value = errors.mean()
    parts = (1 - RISK) ** 2 - value, RISK**2 - value, recalibrated(RISK)
    assert limits(found) == pytest.approx(skewed(value, *parts, errors.var(ddof=1) / 80))
    assert found.method == "skewed-score"
    assert inflation(*parts) > 1.001


def test_the_intercept_and_slope_have_shrunken_sandwich_intervals():
    found, q = rw.calibration(CURVE), recalibrated(RISK)
    x = np.array([np.ones(80), logit(RISK)])
    factors = []
    for estimate, lever in zip(
        (found.joint_intercept, found.slope), np.linalg.solve(x * q * (1 - q) @ x.T, x), strict=True
    ):
        factors.append(inflation(lever * (1 - q), -lever * q, q))
        reach = T * np.sqrt(factors[-1] * np.sum((lever * (TRUTH - q)) ** 2) * 80 / 79)
        assert limits(estimate) == pytest.approx((estimate.value - reach, estimate.value + reach))
        assert estimate.method == "shrunken-sandwich"
    assert max(factors) > 1.01


def test_the_idi_has_the_same_interval_as_the_brier_score():
    moves, found = RISK - OLD, rw.reclassification(OLD_CURVE, CURVE).idi
    if_event = (moves - moves[TRUTH].mean()) / TRUTH.sum()
    if_not = (moves[~TRUTH].mean() - moves) / (~TRUTH).sum()
    parts = if_event, if_not, (recalibrated(RISK) + recalibrated(OLD)) / 2
    variance = stats.sem(moves[TRUTH]) ** 2 + stats.sem(moves[~TRUTH]) ** 2
    assert limits(found) == pytest.approx(skewed(found.value, *parts, variance))
    assert inflation(*parts) > 1.01


def combined(weights, cells, side):
    """MOVER's limit of a weighted sum of multinomial shares."""
    share = cells / 80
    wilson = np.array([stats.binomtest(x, 80).proportion_ci(method="wilson") for x in cells])
    reach = weights * np.abs(np.where(side * weights > 0, wilson[:, 1], wilson[:, 0]) - share)
    odds = np.sqrt(share / (1 - share))
    correlation = np.where(np.eye(len(cells)), 1, -np.outer(odds, odds))
    return weights @ share + side * np.sqrt(reach @ correlation @ reach)


def test_net_benefit_combines_wilsons_limits_and_its_standardized_form_inverts_those():
    found, treated = rw.decision_curve(CURVE, thresholds=0.25), RISK >= 0.25
    cells = np.array([TRUTH & treated, TRUTH & ~treated, ~TRUTH & treated]).sum(axis=1)
    weights, events = np.array([1, 0, -1 / 3]), np.array([1, 1, 0])
    (plain,), (standardized,) = found.estimates(), found.estimates("standardized")
    assert limits(plain) == pytest.approx([combined(weights, cells, side) for side in (-1, 1)])
    roots = [
        brentq(lambda x, s: combined(weights - x * events, cells, s), -3, 1, s) for s in (-1, 1)
    ]
    assert limits(standardized) == pytest.approx(roots)
    assert (plain.method, standardized.method) == ("mover", "fieller-mover")


def test_large_clusters_that_are_hardly_alike_cost_little():
    random = np.random.default_rng(0)
    risk = random.beta(2, 4, 3000)
    truth, widths = random.random(3000) < risk, []
    for design in ({}, {"cluster": np.arange(3000) % 40}):
        curve = rw.roc(truth, risk, **design)
        moved = rw.reclassification(rw.roc(truth, risk**2, **design), curve, categories=0.3)
        found = *rw.decision_curve(curve, thresholds=0.3).estimates(), moved.nri, moved.idi
        widths.append(np.array([x.high - x.low for x in (*found, rw.calibration(curve).ici)]))
    assert widths[1] == pytest.approx(widths[0], rel=0.3)


@pytest.mark.parametrize(("wave", "usual"), [(0, True), (0.05, False), (0.15, False)])
def test_the_span_is_the_next_below_the_one_with_the_least_cp(wave, usual):
    risk, mass = np.linspace(0.2, 0.8, 100), np.full(100, 30)
    events = np.random.default_rng(1).binomial(mass, risk + wave * np.sin(40 * risk))
    spans = [0.75, 0.5, 0.35, 0.25, 0.18, 0.12, 0.09, 0.06]
    matrices, rate = [smoother(risk, mass, span) for span in spans[:-1]], events / mass
    variance = matrices[0] @ rate * (1 - matrices[0] @ rate) / mass
    best = np.argmin([np.sum((rate - s @ rate) ** 2 / variance) + 2 * s.trace() for s in matrices])
    curve = rw.roc(np.arange(200) < 100, np.r_[risk, risk], counts=np.r_[events, mass - events])
    found = rw.calibration(curve)
    assert found.span == (0.75 if usual else spans[best + 1])
    assert (best == 0) == usual
    assert found.ici == rw.calibration(curve, span=found.span).ici
    assert f"span {found.span:g}, chosen by Mallows' Cp" in found.view().methods[1].text


def test_a_wave_is_not_flattened():
    random, true = np.random.default_rng(0), 0.09 * 2 / np.pi
    curves = [wavy(random) for _ in range(40)]
    found = [rw.calibration(curve).ici for curve in curves]
    assert sum(x.low < true < x.high for x in found) >= 35
    assert np.mean([x.value for x in found]) == pytest.approx(true, rel=0.12)
    assert np.mean([rw.calibration(x, span=0.75).ici.value for x in curves]) < true / 2


def test_the_band_is_a_score_band_extended_towards_the_curve_of_half_the_span():
    found, order, ones = rw.calibration(CURVE), RISK.argsort(), np.ones(80, int)
    usual, finer = (smoother(RISK[order], ones, span) for span in (0.75, 0.375))
    rate, shift = np.clip(usual @ TRUTH[order], 0, 1), (finer - usual) @ TRUTH[order]
    textbook = rw.calibration(CURVE, conventional=True)
    for place, at in enumerate(RISK[order].searchsorted(found.band_risk - 1e-12)):

        def excess(d, at=at):
            return d**2 - Z**2 * usual[at] ** 2 @ ((rate + d) * (1 - rate - d))

        low = rate[at] + brentq(excess, -2, 0) + min(shift[at], 0)
        high = rate[at] + brentq(excess, 0, 2) + max(shift[at], 0)
        assert [found.low[place], found.high[place]] == pytest.approx(np.clip([low, high], 0, 1))
        assert textbook.high[place] == pytest.approx(min(rate[at] + np.sqrt(-excess(0)), 1))


@pytest.mark.parametrize("events", [(310, 495, 704), (380, 506, 690), (450, 600, 620)])
def test_the_limits_of_a_gap_come_from_folded_normal_noise(events):
    risk, events = np.array([0.3, 0.5, 0.7]), np.array(events)
    curve = rw.roc(np.arange(6) < 3, np.r_[risk, risk], counts=np.r_[events, 1000 - events])
    found, rate = rw.calibration(curve).ece, events / 1000
    value, draws = np.abs(rate - risk).mean(), np.random.default_rng(0).standard_normal((300, 3))

    def sizes(size):
        def lengths(move):
            return np.maximum(np.abs(rate - risk) + move, 0)

        gaps = np.sign(rate - risk) * lengths(brentq(lambda x: lengths(x).mean() - size, -1, 1))
        return np.abs(gaps + np.sqrt((risk + gaps) * (1 - risk - gaps) / 1000) * draws).mean(axis=1)

    steps = value + Z * np.sqrt(rate * (1 - rate) / 1000).mean() * np.linspace(-1.5, 1.5, 9)
    steps = np.unique(np.r_[0, np.maximum(steps, 0)])
    plausible = [np.sqrt(sizes(x)).mean() + Z * np.sqrt(sizes(x)).std() for x in steps]
    least = np.interp(np.sqrt(value), np.maximum.accumulate(plausible), steps)
    spread = max(sizes(x).std() for x in steps)
    assert found.low == pytest.approx(max(min(least, value - Z * spread), 0))
    assert found.high == pytest.approx(value + Z * sizes(value).std())
    assert found.method == "noise-inversion"


def test_results_of_a_conventional_curve_are_conventional():
    new, old = (rw.roc(TRUTH, risk, conventional=True) for risk in (RISK, OLD))
    found, errors = rw.calibration(new, resamples=50), (TRUTH - RISK) ** 2
    assert limits(found.brier) == pytest.approx(
        stats.norm.interval(0.95, errors.mean(), stats.sem(errors))
    )
    assert found.ici == rw.calibration(CURVE, interval="bootstrap", resamples=50).ici
    decisions = rw.decision_curve(new, old, thresholds=0.3)
    compared = [
        rw.compare(found, rw.calibration(old)),
        rw.compare(*decisions.curves.values(), paired=True),
    ]
    assert [x.difference.method for x in compared] == ["influence", "influence"]
    for result in (found, decisions, rw.reclassification(old, new)):
        assert {x.method for x in result._main_estimates().values()} == {"wald"}
        assert not any("rocwise" in method.text for method in result.view().methods)


def test_the_conventional_twin_is_what_the_switch_gives():
    calls = [
        lambda **x: rw.calibration(CURVE, **x),
        lambda **x: rw.decision_curve(CURVE, OLD_CURVE, thresholds=0.3, **x),
        lambda **x: rw.reclassification(OLD_CURVE, CURVE, **x),
    ]
    for call in calls:
        expected = call(conventional=True)._main_estimates()
        assert call()._conventional()._main_estimates() == expected != call()._main_estimates()


def test_the_conventional_span_is_never_chosen():
    curve = wavy(np.random.default_rng(0))
    assert rw.calibration(curve).span < rw.calibration(curve, conventional=True).span == 0.75
    assert rw.calibration(curve, conventional=True, span=0.4).span == 0.4
