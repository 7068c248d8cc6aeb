import numpy as np
import pytest
from scipy.integrate import quad

import rocwise as rw
from rocwise.core import sample as sample_module
from rocwise.kernels.jit import LARGE
from tests import twins
from tests.reference.loading import cases, check, frame

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(40) < 0.35
SCORE = RANDOM.normal(1.2 * TRUTH).round(1)
WEIGHTS = RANDOM.uniform(0.5, 2, 40)


def statistics(truth, score, prevalence=None, **design):
    curve = rw.roc(truth, score, **design)
    found = rw.precision_recall(curve, prevalence=prevalence)
    estimates = found.average_precision, found.area, *rw.gain(curve, prevalence=prevalence).gain
    return np.r_[
        np.ravel([(e.value, e.low, e.high, e.se) for e in estimates]), found.low, found.high
    ]


@cases("curve", "average_precision", "precision_recall_area", "precision_recall_curve")
def test_matches_other_packages(case):
    given = case["inputs"]
    curve = rw.roc(
        given["truth"],
        given["score"],
        data=frame(case["data"]),
        positive=given["positive"],
        direction=given["direction"],
        weights=given.get("weight"),
    )
    found = rw.precision_recall(curve)
    values = {"average_precision": found.average_precision.value, "integral": found.area.value}
    points = {"threshold": found.thresholds, "precision": found.precision, "recall": found.recall}
    check(case, values | points)


def test_areas_equal_their_definitions():
    found = rw.precision_recall(rw.roc(TRUTH, SCORE))
    area = 0
    for level in np.unique(SCORE):
        above, tied = TRUTH[level < SCORE], TRUTH[level == SCORE]
        along = lambda t, a, b: (a.sum() + t * b.sum()) / (len(a) + t * len(b))  # noqa: E731
        area += tied.sum() / TRUTH.sum() * quad(along, 0, 1, args=(above, tied))[0]
    assert found.area.value == pytest.approx(area, abs=1e-10)
    assert found.average_precision.value == pytest.approx(twins.average_precision(TRUTH, SCORE))


def test_a_constant_score_has_the_prevalence_as_both_areas():
    found = rw.precision_recall(rw.roc([1, 0, 0, 0, 1] * 4, [7] * 20))
    assert [found.area.value, found.average_precision.value] == pytest.approx([0.4, 0.4])


def test_average_precision_of_many_rows_needs_no_argsort(monkeypatch):
    truth = RANDOM.random(LARGE) < 0.1
    score = RANDOM.normal(truth).round(2)
    expected = rw.precision_recall(rw.roc(truth, score, counts=np.ones(LARGE))).average_precision
    monkeypatch.setattr(sample_module, "descending", None)
    found = rw.precision_recall(rw.roc(truth, score)).average_precision.value
    assert found == pytest.approx(expected.value, abs=1e-12)


@pytest.mark.parametrize("prevalence", [None, 0.05])
@pytest.mark.parametrize("metric", ["average_precision", "area"])
def test_influence_values_are_the_derivatives(metric, prevalence):
    def measure(weights):
        curve = rw.roc(TRUTH, SCORE, weights=weights)
        return rw.precision_recall(curve, prevalence=prevalence)._measure(metric)

    weights = WEIGHTS / WEIGHTS.mean()
    expected = twins.derivatives(lambda w: measure(w).value, weights)
    assert measure(weights).influence().values == pytest.approx(expected, abs=1e-7)


def test_a_stated_prevalence_equals_repeating_the_negatives():
    repeated = rw.precision_recall(rw.roc(TRUTH, SCORE, counts=np.where(TRUTH, 1, 9)))
    stated = rw.precision_recall(rw.roc(TRUTH, SCORE), prevalence=repeated.prevalence)
    assert stated.precision == pytest.approx(repeated.precision)
    assert stated.area.value == pytest.approx(repeated.area.value)
    assert stated.area.high - stated.area.low > repeated.area.high - repeated.area.low
    assert "negatives are too few" in stated.notes[0]


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_order_transforms_direction_counts_and_scale_change_nothing(prevalence):
    plain, order = statistics(TRUTH, SCORE, prevalence), RANDOM.permutation(40)
    assert statistics(TRUTH[order], np.exp(SCORE[order]), prevalence) == pytest.approx(plain)
    assert statistics(TRUTH, -SCORE, prevalence, direction="lower") == pytest.approx(plain)
    counts = RANDOM.integers(1, 4, 40)
    repeated = statistics(TRUTH.repeat(counts), SCORE.repeat(counts), prevalence)
    assert statistics(TRUTH, SCORE, prevalence, counts=counts) == pytest.approx(repeated)
    weighted = statistics(TRUTH, SCORE, prevalence, weights=WEIGHTS)
    assert statistics(TRUTH, SCORE, prevalence, weights=1e6 * WEIGHTS) == pytest.approx(weighted)


def test_copies_of_a_row_in_one_cluster_add_no_information():
    copied = statistics(TRUTH.repeat(5), SCORE.repeat(5), cluster=np.arange(40).repeat(5))
    assert copied[:32] == pytest.approx(statistics(TRUTH, SCORE)[:32])


@pytest.mark.parametrize("seed", range(20))
def test_intervals_and_the_band_hold_their_estimates_and_stay_in_range(seed):
    random = np.random.default_rng(seed)
    truth = np.r_[0, 0, 1, 1, random.random(seed * 3) < 0.3].astype(bool)
    curve = rw.roc(truth, random.normal(truth * seed / 4).round(seed % 3))
    found = rw.precision_recall(curve, prevalence=[None, 0.02][seed % 2])
    for estimate in (found.average_precision, found.area, *rw.gain(curve).gain):
        assert 0 <= estimate.low <= estimate.value <= estimate.high <= 1
        assert estimate.low < estimate.high
    band = found.to_pandas("band")
    assert ((band.low <= band.precision + 1e-12) & (band.precision <= band.high + 1e-12)).all()


def test_resamples_draw_whole_rows_unless_a_prevalence_is_stated():
    curve = rw.roc([1, 0, 0, 0] * 50, [1] * 200)
    drawn = rw.precision_recall(curve, interval="bootstrap").average_precision
    assert drawn.se == pytest.approx(np.sqrt(0.25 * 0.75 / 200), rel=0.05)
    fixed = rw.precision_recall(curve, prevalence=0.1, interval="bootstrap", stratified=True)
    assert fixed.average_precision.se == pytest.approx(0, abs=1e-12)
    with pytest.raises(rw.InputError, match="depends on prevalence"):
        rw.precision_recall(curve, interval="bootstrap", stratified=True)


def test_one_positive_gives_the_value_and_a_note_but_no_interval():
    found = rw.precision_recall(rw.roc([0, 1, 0, 0], [4, 3, 2, 1]))
    assert found.average_precision.value == 0.5
    assert np.isnan([found.average_precision.low, found.area.high, *found.low]).all()
    assert "single row" in found.notes[0]


def test_a_group_of_one_class_is_undefined_with_a_note():
    study = rw.roc_curves([1, 0, 1, 0, 1, 1], {"s": range(6)}, by=list("aaaabb"))
    curve = study.groups["b"].curves["s"]
    for found in (rw.precision_recall(curve), rw.gain(curve)):
        assert "only one class" in str(found)
        assert "was undefined" in found.view().summary or "held undefined" in found.view().summary


def test_comparisons_are_paired_and_need_one_prevalence():
    a, b = rw.roc(TRUTH, SCORE), rw.roc(TRUTH, SCORE + RANDOM.normal(size=40))
    first, second = rw.precision_recall(a), rw.precision_recall(b)
    found = rw.compare(first, second, metric="area")
    assert found.paired
    assert found.difference.value == pytest.approx(first.area.value - second.area.value)
    assert rw.compare(first, rw.precision_recall(a)).p == 1
    with pytest.raises(rw.InputError, match="prevalence of 1%"):
        rw.compare(first, rw.precision_recall(b, prevalence=0.01))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prevalence": 5}, "give 0.05"),
        ({"prevalence": 0}, "between 0 and 1"),
        ({"level": 95}, "give 0.95"),
        ({"interval": "delong"}, "Choose"),
        ({"resamples": 100}, "cannot apply"),
    ],
)
def test_bad_options_raise(options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.precision_recall(rw.roc(TRUTH, SCORE), **options)
