"""Each shared construction against its formula in docs/intervals.md, written out anew."""

import numpy as np
import pytest
from scipy import optimize, stats

import rocwise as rw
from rocwise.inference.auc_interval import auc_interval, auc_limit
from rocwise.inference.mover import mover
from rocwise.inference.proportions import effective_wilson, wilson
from tests import twins


def newcombe_delong(auc, variance, m, n, tied=0.0, df=np.inf):
    def model(t):
        return t * (1 - t) / (m * n) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t)))

    ratio = variance / model(auc) if 0 < auc < 1 else 1
    overlap = 4 * min(m, n) * auc * (1 - auc)
    informative = overlap * min(1, 2 * (1 - tied))
    prior = min(1, 2 * (1 - tied * m * n / ((m + 2) * (n + 2))))
    k = max(ratio, (informative * ratio + 10 * prior) / (informative + 10))

    def excess(t):
        return (auc - t) ** 2 - stats.t.ppf(0.975, df) ** 2 * k * model(t)

    low = optimize.brentq(excess, 0, auc - 1e-9, xtol=1e-14)
    high = optimize.brentq(excess, auc + 1e-9, 1, xtol=1e-14) if auc < 1 else 1
    guard = auc - (auc - 0.5) * max(0, 1 - overlap / 16) * (1 - 0.05 ** (1 / min(m, n)))
    return min(low, guard), max(high, guard)


CASES = [
    (0.8, 0.004, 20, 30, 0.0),
    (0.8, 0.001, 20, 30, 0.0),
    (1.0, 0.0, 12, 12, 0.0),
    (0.999, 1e-7, 25, 5000, 0.0),
    (0.003, 1e-6, 4000, 40, 0.0),
    (0.53, 2e-4, 100, 100, 0.9),
    (0.5, 0.0, 40, 60, 1.0),
]


@pytest.mark.parametrize("case", CASES)
def test_the_aucs_interval_follows_its_formula_alone_and_among_many(case):
    expected, (auc, variance, m, n, tied) = newcombe_delong(*case), case
    pivot = auc_interval(*case)
    assert pivot.limits(0.95) == pytest.approx(expected, abs=1e-9)
    assert pivot.p(expected[0]) == pytest.approx(0.05)
    deviates = stats.norm.interval(0.95)
    many = [auc_limit(np.array([auc]), np.array([variance]), m, n, z, tied)[0] for z in deviates]
    assert many == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("copies", [1, 1000])
def test_a_rare_sign_has_its_share_of_tied_pairs_at_any_size(copies):
    truth = np.repeat([1, 1, 0, 0], copies * np.array([9, 91, 2, 98]))
    sign = np.repeat([1, 0, 1, 0], copies * np.array([9, 91, 2, 98]))
    size = 100 * copies
    variance = (0.09 * 0.91 + 0.02 * 0.98) / 4 / (size - 1)
    found = rw.roc(truth, sign).auc
    expected = newcombe_delong(0.535, variance, size, size, 0.91 * 0.98)
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-10)


def test_clusters_are_worth_rows_by_their_correlation_and_set_the_degrees_of_freedom():
    random, truth, cluster = np.random.default_rng(1), np.arange(160) < 80, np.arange(160) // 10
    score = 3.2 * truth + random.normal(size=16)[cluster] * 0.6 + random.normal(size=160)
    ranks = [stats.rankdata(score[x]).reshape(8, 10) - 40.5 for x in (truth, ~truth)]
    icc = (np.sum(np.sum(ranks, axis=2) ** 2) / np.sum(np.square(ranks)) - 1) / 9
    rows, wins = 80 / (1 + 9 * icc), twins.wins(truth, score)
    variance = sum(wins.mean(axis).reshape(8, 10).mean(1).var(ddof=1) / 8 for axis in (0, 1))
    expected = newcombe_delong(wins.mean(), variance, rows, rows, df=1 / (1 / 7 - 1 / (rows - 1)))
    found = rw.roc(truth, score, cluster=cluster).auc
    assert 0.05 < icc < 0.5
    assert (found.low, found.high) == pytest.approx(expected, abs=1e-9)


def test_separated_clusters_of_near_copies_count_as_one_row_each():
    truth, cluster = np.arange(1000) < 500, np.arange(1000) // 50
    found = rw.roc(truth, -cluster + np.random.default_rng(0).random(1000) / 1e3, cluster=cluster)
    assert found.auc.low == pytest.approx(newcombe_delong(1, 0, 10, 10)[0], abs=2e-3)


def test_large_clusters_give_an_interval_as_wide_as_the_cluster_bootstraps():
    random, image = np.random.default_rng(0), np.arange(100 * 1024) // 1024
    truth = random.random(len(image)) < 0.2
    score = 2 * truth + 0.1 * random.normal(size=100)[image] + random.normal(size=len(image))
    own = rw.roc(truth, score, cluster=image).auc
    drawn = rw.roc(truth, score, cluster=image, interval="bootstrap", resamples=300).auc
    assert own.high - own.low == pytest.approx(drawn.high - drawn.low, rel=0.15)


@pytest.mark.parametrize(("share", "variance"), [(0.8, 0.008), (0.8, 0.001), (1.0, 0.0)])
def test_effective_wilson_follows_its_formula(share, variance):
    spread, z = share * (1 - share), stats.norm.ppf(0.975)
    ratio = 40 * variance / spread if spread else 1
    size = 40 / max(ratio, (160 * spread * ratio + 10) / (160 * spread + 10))
    roots = np.roots([1 + z * z / size, -2 * share - z * z / size, share**2])
    assert effective_wilson(share, variance, 40).limits(0.95) == pytest.approx(np.sort(roots))


def test_mover_of_two_wilson_intervals_is_newcombes_hybrid_score_interval():
    a, b = (stats.binomtest(*x).proportion_ci(method="wilson") for x in [(56, 70), (48, 80)])
    expected = 0.2 - np.hypot(0.8 - a.low, b.high - 0.6), 0.2 + np.hypot(a.high - 0.8, 0.6 - b.low)
    assert mover(wilson(0.8, 70), wilson(0.6, 80)).limits(0.95) == pytest.approx(expected)


def test_conventional_rules_out_the_own_interval_unless_it_was_only_inherited():
    truth, score = np.arange(30) % 2, np.arange(30) % 7
    with pytest.raises(rw.InputError, match="Leave one of them out"):
        rw.roc(truth, score, interval="score", conventional=True)
    assert rw.roc(truth, score, interval="logit", conventional=True).auc.method == "logit"
    curve = rw.roc(truth, score, conventional=True)
    assert curve.auc == rw.roc(truth, score, interval="delong").auc
    assert not rw.partial_auc(curve, interval="score").options.conventional
