"""The intervals of average precision, its band and gain, against their formulas in the manual."""

import math

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logit

import rocwise as rw

Z = stats.norm.ppf(0.975)


def draw(m, n, shift=1.2, seed=0):
    truth = np.arange(m + n) < m
    return truth, np.random.default_rng(seed).normal(shift * truth)


def effective(estimate, model, prior=1):
    spread = estimate.value * (1 - estimate.value)
    ratio, informative = model * estimate.se**2 / spread, 4 * model * spread
    return model / max(ratio, (informative * ratio + 10 * prior) / (informative + 10))


def limits(estimate):
    return estimate.low, estimate.high


@pytest.mark.parametrize(("m", "n", "stated"), [(20, 30, None), (40, 8000, None), (60, 300, 0.05)])
@pytest.mark.parametrize("metric", ["average_precision", "area"])
def test_precision_beta_is_its_formula(m, n, stated, metric):
    found = getattr(rw.precision_recall(rw.roc(*draw(m, n)), prevalence=stated), metric)
    weight = m / n * (1 - stated) / stated if stated else 1
    model = 1 / (1 / m + weight / (2 * n))
    size = effective(found, model, min(1, 3 * (model * found.value + 2) / (model + 4)))
    hits, misses = size * found.value, size * (1 - found.value)
    expected = stats.beta.ppf(0.025, hits, misses + 1), stats.beta.ppf(0.975, hits + 1, misses)
    assert limits(found) == pytest.approx(expected)
    assert found.method == "precision-beta"


def test_a_rare_class_gets_about_the_width_of_the_bootstrap():
    curve = rw.roc(*draw(200, 40_000))
    own = rw.precision_recall(curve).average_precision
    drawn = rw.precision_recall(curve, interval="bootstrap", resamples=200).average_precision
    assert (own.high - own.low) / (drawn.high - drawn.low) == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("seed", range(8))
def test_the_test_of_two_average_precisions_agrees_with_its_interval(seed):
    truth = draw(25, 25)[0]
    first, second = (rw.roc(truth, draw(25, 25, 1.5, 2 * seed + k)[1]) for k in (0, 1))
    pair = rw.precision_recall(first), rw.precision_recall(second)
    found = rw.compare(*pair).difference
    assert (rw.compare(*pair).p < 0.05) == (not found.low <= 0 <= found.high)


@pytest.mark.parametrize(("depth", "stated"), [(0.1, None), (0.4, None), (0.1, 0.02)])
def test_gain_takes_wilsons_interval_at_the_effective_size(depth, stated):
    found = rw.gain(rw.roc(*draw(80, 120)), depths=depth, prevalence=stated).gain[0]
    least = stats.binomtest(80, 200).proportion_ci(1 - 2 * stats.norm.sf(3.5), "wilson").low
    ceiling = min(depth / (stated or least), 1)
    model = 120 / (80 / 120 * 49 - 1) if stated else 80 / min(2 * ceiling, 1)
    pull = Z**2 / effective(found, model)
    low, high = np.sort(np.roots([1 + pull, -2 * found.value - pull, found.value**2]))
    assert limits(found) == pytest.approx((low, min(high, ceiling)))
    assert found.method == "effective-wilson"


def test_the_band_joins_the_errors_of_the_curve_and_of_the_prevalence():
    curve = rw.roc(*draw(50, 200))
    found, point = rw.precision_recall(curve), rw.operating_point(curve, sensitivity=0.6)
    rates = point.specificity.value, *limits(point.specificity)
    centre, low, high = (math.log(0.25 * 0.6 / (1 - rate)) for rate in rates)
    extra = Z * math.sqrt((1 / 50 + 1 / 200) * 250 / 249)
    expected = centre - math.hypot(centre - low, extra), centre + math.hypot(high - centre, extra)
    assert (found.low[29], found.high[29]) == pytest.approx(expit(expected))


def test_the_switch_gives_boyds_interval_and_bootstraps_the_rest():
    truth, score = draw(30, 90)
    curve = rw.roc(truth, score, conventional=True)
    found = rw.precision_recall(curve)
    value = found.average_precision.value
    reach = Z / math.sqrt(30 * value * (1 - value))
    expected = expit(logit(value) + np.array([-reach, reach]))
    assert limits(found.average_precision) == pytest.approx(expected)
    plain = rw.roc(truth, score)
    assert rw.precision_recall(plain)._conventional().to_dict() == found.to_dict()
    assert rw.gain(curve).gain == rw.gain(plain, interval="bootstrap").gain
    for result in (found, rw.gain(curve)):
        assert not any("rocwise" in method.text for method in result.view().methods)


@pytest.mark.parametrize("stated", [None, 0.1])
def test_the_conventional_band_is_the_percentile_bootstrap(stated):
    truth, score = draw(100, 300)
    random, drawn = np.random.default_rng(0), []
    for _ in range(1000):
        rows = np.r_[random.integers(0, 100, 100), random.integers(100, 400, 300)]
        rows = rows if stated else random.integers(0, 400, 400)
        cases, controls = (score[rows][truth[rows] == x] for x in (True, False))
        fpr = np.mean(controls >= np.quantile(cases, 0.2, method="inverted_cdf"))
        share = stated or truth[rows].mean()
        drawn.append(0.8 * share / (0.8 * share + fpr * (1 - share)))
    found = rw.precision_recall(rw.roc(truth, score), prevalence=stated, conventional=True, seed=1)
    expected = np.quantile(drawn, [0.025, 0.975])
    assert (found.low[39], found.high[39]) == pytest.approx(expected, abs=np.std(drawn) / 2)


@pytest.mark.parametrize(
    ("design", "stated"),
    [({"weights": np.arange(1, 61)}, None), ({"cluster": np.arange(60) // 2}, None), ({}, 0.1)],
)
def test_boyds_interval_gives_way_where_it_would_ignore_the_design(design, stated):
    curve = rw.roc(*draw(20, 40), **design)
    found = rw.precision_recall(curve, prevalence=stated, conventional=True)
    assert found.average_precision.method == "logit"
    with pytest.raises(rw.InputError, match="cannot allow for"):
        rw.precision_recall(curve, prevalence=stated, interval="boyd")


@pytest.mark.parametrize("conventional", [False, True])
def test_an_engine_gives_the_same_intervals_and_test(conventional):
    polars = pytest.importorskip("polars")
    frames = [polars.DataFrame(dict(zip("ys", draw(30, n, seed=n), strict=True))) for n in (50, 70)]

    def figures(frames):
        curves = (rw.roc("y", "s", data=x, conventional=conventional) for x in frames)
        first, second = map(rw.precision_recall, curves)
        found = rw.compare(first, second, paired=False)
        return *limits(first.average_precision), *limits(found.difference), found.p

    assert figures([x.lazy() for x in frames]) == pytest.approx(figures(frames), abs=1e-9)


def test_a_report_gets_the_gain_nearest_to_a_tenth():
    found = rw.gain(rw.roc(*draw(30, 90)))
    assert found._main_estimates() == {"gain at a depth of 10%": found.gain[2]}
