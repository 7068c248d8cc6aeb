import numpy as np
import pandas as pd
import pytest
from scipy.optimize import brentq, root
from scipy.special import expit, logit
from scipy.stats import binomtest

import rocwise as rw
from tests import twins

RANDOM = np.random.default_rng(0)
RISK = RANDOM.beta(2, 3, 60).round(2)
TRUTH = RANDOM.random(60) < np.sqrt(RISK)
WEIGHTS = RANDOM.uniform(0.5, 2, 60)
FOUND = rw.calibration(rw.roc(TRUTH, RISK))


def statistics(truth, risk, **design):
    found = rw.calibration(rw.roc(truth, risk, **design))
    estimates = found.to_pandas()[["value", "low", "high", "se"]].to_numpy()
    return np.r_[estimates.ravel(), found.spiegelhalter_z, found.to_pandas("curve").high]


def test_overall_measures_equal_their_definitions():
    y, p, rate = TRUTH, RISK, TRUTH.mean()
    loss, null = (-np.mean(np.log(np.where(y, x, 1 - x))) for x in (p, rate))
    gaps = np.abs(FOUND.smoothed[FOUND.risks.searchsorted(p)] - p)
    z = np.sum((y - p) * (1 - 2 * p)) / np.sqrt(np.sum((1 - 2 * p) ** 2 * p * (1 - p)))
    expected = {
        "brier": np.mean((y - p) ** 2),
        "scaled_brier": 1 - np.mean((y - p) ** 2) / y.var(),
        "log_loss": loss,
        "mcfadden_r2": 1 - loss / null,
        "cox_snell_r2": 1 - np.exp(-2 * (null - loss)),
        "nagelkerke_r2": (1 - np.exp(-2 * (null - loss))) / (1 - np.exp(-2 * null)),
        "discrimination_slope": p[y].mean() - p[~y].mean(),
        "mean_absolute_error": np.abs(y - p).mean(),
        "oe_ratio": y.sum() / p.sum(),
        "spiegelhalter_z": z,
        "ici": gaps.mean(),
        "e50": np.median(gaps),
        "e90": np.quantile(gaps, 0.9),
        "emax": gaps.max(),
        "eci": np.mean(gaps**2) / np.mean((p - rate) ** 2),
    }
    assert {key: float(getattr(FOUND, key)) for key in expected} == pytest.approx(expected)


def test_intercept_and_slope_solve_the_likelihood_equations():
    terms = np.array([np.ones(60), logit(RISK)])
    joint = root(lambda b: terms @ (TRUTH - expit(b @ terms)), [0, 1], tol=1e-13).x
    alone = brentq(lambda a: np.sum(TRUTH - expit(a + terms[1])), -9, 9)
    found = [FOUND.joint_intercept.value, FOUND.slope.value, FOUND.intercept.value]
    assert found == pytest.approx([*joint, alone], abs=1e-9)
    variance = expit(joint @ terms) * expit(-joint @ terms)
    printed = np.sqrt(np.linalg.inv(terms * variance @ terms.T)[1, 1])
    assert rw.calibration(FOUND.curve, interval="wald").slope.se == pytest.approx(printed)


@pytest.mark.parametrize(("intercept", "slope"), [(0, 0.02), (-12, 1), (60, 1), (3, 30), (0, -1)])
def test_the_line_recovers_a_distortion_however_large(intercept, slope):
    risk = expit((logit([0.2, 0.2, 0.6, 0.6]) - intercept) / slope)
    curve = rw.roc([1, 0, 1, 0], risk, counts=[20, 80, 60, 40])
    found = rw.calibration(curve)
    assert [found.joint_intercept.value, found.slope.value] == pytest.approx(
        [intercept, slope], abs=1e-5
    )
    assert expit(found.intercept.value + logit(risk)).mean() == pytest.approx(0.4)


@pytest.mark.parametrize("binning", ["quantile", "width"])
def test_ece_weights_bins_that_are_closed_on_the_right(binning):
    edges = np.arange(6) / 5
    edges = np.quantile(RISK, edges) if binning == "quantile" else edges
    gaps = pd.Series(TRUTH - RISK).groupby(pd.cut(RISK, edges, include_lowest=True), observed=True)
    found = rw.calibration(FOUND.curve, bins=5, binning=binning)
    assert found.ece.value == pytest.approx(gaps.sum().abs().sum() / 60)


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("design", ["rows", "counts", "weights"])
def test_a_large_tie_does_not_swallow_the_risks_beside_it(design, mirrored):
    truth, risk = np.array([1, 0, 1, 0]), np.array([0.05, 0.05, 0.5, 0.5])
    truth, risk = (1 - truth, 1 - risk) if mirrored else (truth, risk)
    sizes = [16, 64, 448, 472]
    if design == "rows":
        curve = rw.roc(np.repeat(truth, sizes), np.repeat(risk, sizes))
    else:
        curve = rw.roc(truth, risk, **{design: sizes})
    found = rw.calibration(curve)
    assert found.ece.value == pytest.approx((abs(16 - 4) + abs(448 - 460)) / 1000)
    assert sorted(found.to_pandas("bins").observed) == pytest.approx(
        sorted(abs(mirrored - np.array([16 / 80, 448 / 920])))
    )


@pytest.mark.parametrize("seed", range(5))
def test_only_a_single_risk_makes_a_bin_of_twice_the_size(seed):
    random = np.random.default_rng(seed)
    risk = random.choice(random.random(40), 1000, p=random.dirichlet(np.full(40, 0.1)))
    bins = rw.calibration(rw.roc(random.random(1000) < risk, risk)).to_pandas("bins")
    for row in bins[bins.n > 200].itertuples():
        assert np.isclose(risk, row.risk, rtol=1e-12, atol=0).sum() == row.n
    assert bins.n.max() > 200


def test_bins_have_wilson_intervals():
    for row in FOUND.to_pandas("bins").itertuples():
        expected = binomtest(int(row.events), int(row.n)).proportion_ci(method="wilson")
        assert (row.low, row.high) == pytest.approx(tuple(expected), abs=1e-12)


@pytest.mark.parametrize("metric", FOUND._metrics())
def test_influence_values_are_the_derivatives(metric):
    def measure(weights):
        return rw.calibration(rw.roc(TRUTH, RISK, weights=weights))._measure(metric)

    weights = WEIGHTS / WEIGHTS.mean()
    expected = twins.derivatives(lambda w: measure(w).value, weights, 1e-4)
    assert measure(weights).influence().values == pytest.approx(expected, abs=1e-6)


def test_row_order_counts_and_the_scale_of_weights_change_nothing():
    order, counts = RANDOM.permutation(60), RANDOM.integers(1, 4, 60)
    assert statistics(TRUTH[order], RISK[order]) == pytest.approx(statistics(TRUTH, RISK))
    repeated = statistics(TRUTH.repeat(counts), RISK.repeat(counts))
    assert statistics(TRUTH, RISK, counts=counts) == pytest.approx(repeated)
    weighted = statistics(TRUTH, RISK, weights=WEIGHTS)
    assert statistics(TRUTH, RISK, weights=WEIGHTS / 1e9) == pytest.approx(weighted)


def test_swapping_the_classes_mirrors_the_figures():
    mirrored = rw.calibration(rw.roc(~TRUTH, 1 - RISK))
    assert mirrored.intercept.low == pytest.approx(-FOUND.intercept.high)
    for key in ("slope", "brier", "log_loss", "ici", "e90"):
        assert getattr(mirrored, key).value == pytest.approx(getattr(FOUND, key).value)


def test_copies_of_a_row_in_one_cluster_add_no_information():
    curve = rw.roc(TRUTH.repeat(4), RISK.repeat(4), cluster=np.arange(60).repeat(4))
    copied = rw.calibration(curve)
    assert [copied.slope.se, copied.brier.low] == pytest.approx([FOUND.slope.se, FOUND.brier.low])
    assert copied.spiegelhalter_z == pytest.approx(FOUND.spiegelhalter_z, rel=0.02)
    # Both this span and its half are whole numbers of rows, so that the windows are the same.
    band, plain = (rw.calibration(x, span=0.8).to_pandas("curve") for x in (curve, FOUND.curve))
    assert band.to_numpy() == pytest.approx(plain.to_numpy(), abs=0.005)


def test_the_ici_interval_reaches_0_only_where_noise_could_explain_it():
    random = np.random.default_rng(1)
    risk = random.random(3000)
    truth = random.random(3000) < risk
    right, wrong = (rw.calibration(rw.roc(truth, x)).ici for x in (risk, risk**2))
    assert right.low == 0 < right.value
    assert 0.1 < wrong.low < 1 / 6 < wrong.high


def test_bootstrap_draws_whole_rows():
    found = rw.calibration(FOUND.curve, interval="bootstrap", resamples=200)
    assert found.oe_ratio.se == pytest.approx(FOUND.oe_ratio.se, rel=0.15)
    assert found.ici.low < found.ici.value == FOUND.ici.value < found.ici.high
    with pytest.raises(rw.InputError, match="depends on prevalence"):
        rw.calibration(FOUND.curve, interval="bootstrap", stratified=True)


def test_risks_of_0_and_1_that_are_right_leave_the_line_alone():
    found = rw.calibration(rw.roc([*TRUTH, False, True], [*RISK, 0, 1]))
    assert found.slope.value == pytest.approx(FOUND.slope.value)
    assert found.log_loss.value == pytest.approx(FOUND.log_loss.value * 60 / 62)
    assert found.log_loss.low < found.log_loss.high
    assert "leave out 2 rows with a risk of exactly 0 or 1" in found.notes[0]


def test_a_certainty_that_proves_wrong_has_an_infinite_log_loss():
    found = rw.calibration(rw.roc([*TRUTH, True], [*RISK, 0]))
    assert found.to_dict()["log_loss"]["value"] == "inf"
    assert found.brier.low < found.brier.value < found.brier.high
    assert "In 1 row a risk of 0 or 1 proved wrong" in found.notes[1]


@pytest.mark.parametrize(
    "risk", [[0.3] * 6, [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], [0, 0, 0, 1, 1, 1], [0] * 6, [0.5] * 6]
)
def test_without_spread_or_overlap_the_slope_is_undefined_and_the_rest_is_given(risk):
    found = rw.calibration(rw.roc([0, 0, 0, 1, 1, 1], risk))
    assert found.to_dict()["slope"]["value"] is None
    assert any("slope is undefined" in note for note in found.notes)
    assert found.brier.low <= found.brier.value <= found.brier.high
    assert found.brier.low < found.brier.high
    assert found.ici.low <= found.ici.value < found.ici.high


@pytest.mark.parametrize("seed", range(15))
def test_intervals_hold_their_estimates_and_stay_in_range(seed):
    random = np.random.default_rng(seed)
    risk = random.beta(1, 1 + seed, 6 + 30 * seed).round(2 + seed % 5)
    truth = np.r_[0, 0, 1, 1, random.random(len(risk) - 4) < risk[4:]]
    design = [{}, {"weights": random.random(len(risk))}, {"cluster": np.arange(len(risk)) % 9}]
    found = rw.calibration(rw.roc(truth, risk, **design[seed % 3]))
    for estimate in (found.brier, found.ici, found.e50, found.e90, found.ece):
        assert 0 <= estimate.low <= estimate.value <= estimate.high
    assert found.brier.high <= 1
    observed = found.to_pandas("curve").observed
    assert ((found.low >= 0) & (found.low <= observed) & (observed <= found.high)).all()


def test_brier_scores_are_compared_row_by_row():
    found = rw.compare(FOUND, rw.calibration(rw.roc(TRUTH, np.sqrt(RISK))))
    gaps = (TRUTH - RISK) ** 2 - (TRUTH - np.sqrt(RISK)) ** 2
    expected = gaps.mean(), gaps.std(ddof=1) / np.sqrt(60)
    assert (found.difference.value, found.difference.se) == pytest.approx(expected)


@pytest.mark.parametrize("function", [rw.calibration, rw.decision_curve])
@pytest.mark.parametrize(
    ("score", "options", "message"),
    [
        (100 * RISK, {}, "percentages, divide them by 100"),
        (logit(RISK), {}, "linear predictor"),
        ([np.inf, *RISK[1:]], {}, "to inf"),
        (RISK, {"direction": "lower"}, "probability of the positive class"),
        (pd.Series(pd.cut(RISK, 3)), {}, "categories"),
    ],
)
def test_scores_that_are_not_risks_raise(function, score, options, message):
    with pytest.raises(rw.InputError, match=message):
        function(rw.roc(TRUTH, score, **options))


@pytest.mark.parametrize(
    "options",
    [{"span": 0}, {"span": 75}, {"degree": 3}, {"bins": 0}, {"binning": "even"}, {"seed": 1}],
)
def test_bad_options_raise(options):
    with pytest.raises(rw.InputError, match=next(iter(options))):
        rw.calibration(FOUND.curve, **options)


def test_the_tidy_frame_has_spiegelhalters_p_beside_its_statistic():
    found = rw.calibration(rw.roc([1, 0, 1, 0], [0.1, 0.1, 0.4, 0.4], counts=[20, 80, 60, 40]))
    tested = found.to_pandas("tidy").dropna(subset="p")[["figure", "value", "p"]]
    expected = ["spiegelhalter_z", found.spiegelhalter_z, found.spiegelhalter_p]
    assert tested.to_numpy().tolist() == [expected]
