from itertools import combinations, permutations

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

import rocwise as rw
from rocwise.kernels.jit import LARGE
from tests.reference.loading import cases, check, frame, path

METRICS = ("auc", "macro", "weighted", "micro", "weighted_pairs")


def drawn(sizes=(12, 9, 5, 7), seed=0):
    random = np.random.default_rng(seed)
    truth = random.permutation(np.repeat(range(len(sizes)), sizes))
    return truth, random.normal(np.eye(len(sizes))[truth]).round(1), random


def numbers(estimate):
    return [estimate.value, estimate.low, estimate.high, estimate.se]


def every_number(result):
    return np.array([numbers(getattr(result, metric)) for metric in METRICS])


def counted(cases, controls, case_mass, control_mass):
    wins = (np.sign(np.subtract.outer(cases, controls)) + 1) / 2
    return case_mass @ wins @ control_mass / (case_mass.sum() * control_mass.sum())


def by_brute_force(truth, scores, mass):
    count = scores.shape[1]
    own = np.eye(count, dtype=bool)[truth]
    share, cell = mass @ own / mass.sum(), np.repeat(mass[:, None], count, 1)

    def area(i, rest):
        return counted(scores[own[:, i], i], scores[rest, i], mass[own[:, i]], mass[rest])

    pairs = {(i, j): area(i, own[:, j]) for i, j in permutations(range(count), 2)}
    rest = np.array([area(i, ~own[:, i]) for i in range(count)])
    sizes = [share[i] + share[j] for i, j in pairs]
    return {
        "auc": np.mean(list(pairs.values())),
        "macro": rest.mean(),
        "weighted": rest @ share,
        "micro": counted(scores[own], scores[~own], cell[own], cell[~own]),
        "weighted_pairs": np.average(list(pairs.values()), weights=sizes),
    }


@cases("multiclass", "hand_till", "pairwise_single_marker")
def test_means_over_pairs_match_proc(case):
    given = case["inputs"]
    scores, data = given.get("scores") or given["score"], frame(case["data"])
    found = rw.multiclass(given["truth"], scores, classes=given["classes"], data=data)
    pairs = {f"pair_{a}_{b}": estimate.value for (a, b), estimate in found.pairs.items()}
    check(case, {"auc": found.auc.value, **pairs})


@cases("multiclass", "multiclass_averages")
def test_one_against_rest_matches_scikit_learn(case):
    found = rw.multiclass("class", case["inputs"]["scores"], data=frame(case["data"]))
    means = {f"one_vs_rest_{m}": getattr(found, m).value for m in ("macro", "weighted", "micro")}
    means["one_vs_rest_per_class"] = [curve.auc.value for curve in found.per_class.values()]
    check(case, {**means, "one_vs_one_weighted": found.weighted_pairs.value})


@pytest.mark.parametrize("metric", METRICS)
def test_values_and_influence_match_counting_and_finite_differences(metric):
    truth, scores, random = drawn()
    statistic = rw.multiclass(truth, scores, weights=random.uniform(1, 3, len(truth)))._measure(
        metric
    )
    mass = statistic.rows.masses
    assert statistic.value == pytest.approx(by_brute_force(truth, scores, mass)[metric], abs=1e-14)
    slopes = [
        np.subtract(*(by_brute_force(truth, scores, mass + s)[metric] for s in (step, -step)))
        / 2e-5
        for step in 1e-5 * np.eye(len(mass))
    ]
    np.testing.assert_allclose(statistic.influence().values, slopes, atol=1e-9)


def test_influence_over_ordered_classes_matches_finite_differences():
    truth, scores, _ = drawn()
    score = scores[:, 3]

    def mean(mass):
        members = [(truth == j, truth == i) for i, j in combinations(range(4), 2)]
        return np.mean([counted(score[a], score[b], mass[a], mass[b]) for a, b in members])

    slopes = [(mean(1 + step) - mean(1 - step)) / 2e-5 for step in 1e-5 * np.eye(len(truth))]
    found = rw.multiclass(truth, score)._measure("auc").influence().values
    np.testing.assert_allclose(found, slopes, atol=1e-9)


def test_the_threaded_path_for_many_rows_equals_counts_of_few():
    truth, scores, _ = drawn((12, 9, 5))
    times = LARGE // len(truth) + 1
    many = rw.multiclass(np.tile(truth, times), np.tile(scores, (times, 1)))
    few = rw.multiclass(truth, scores, counts=np.full(len(truth), times))
    np.testing.assert_allclose(every_number(many), every_number(few), atol=1e-10)


@pytest.mark.parametrize("design", ["plain", "floor", "weights", "cluster"])
@pytest.mark.parametrize("conventional", [False, True])
def test_two_classes_give_the_figures_of_roc(design, conventional):
    truth, scores, random = drawn((25, 10))
    scores = np.maximum(scores, 1.5) if design == "floor" else scores
    more = {design: random.integers(1, 15, len(truth))} if design in ("weights", "cluster") else {}
    more["conventional"] = conventional
    expected = numbers(rw.roc(truth, scores[:, 1], **more).auc)
    both = rw.multiclass(truth, np.c_[-scores[:, 1], scores[:, 1]], **more)
    one = rw.multiclass(truth, scores[:, 1], **more)
    for estimate in (both.auc, both.pairs[0, 1], one.auc, one.pairs[0, 1], one.splits[1].auc):
        np.testing.assert_allclose(numbers(estimate), expected, atol=1e-12)


@pytest.mark.parametrize("ordered", [False, True])
def test_the_default_limits_solve_their_equation(ordered):
    sizes = np.array([90, 70, 40])
    truth, scores, _ = drawn(sizes)
    auc = rw.multiclass(truth, scores[:, 2] if ordered else scores).auc
    # Each of three pairs has the weight 1/3; with a score for each class, 1/6 by each of two.
    terms = (np.array([4, 2, 4]) / 9 if ordered else 1 / 9 + 2 / 36 + 1 / 9) / sizes
    m = 1 / max(terms.max(), terms.sum() / 2)
    n = 1 / (terms.sum() - 1 / m)

    def model(t):
        return t * (1 - t) / (m * n) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t)))

    ratio, informative = auc.se**2 / model(auc.value), 4 * m * auc.value * (1 - auc.value)
    scale = max(ratio, (informative * ratio + 10) / (informative + 10))
    for t in (auc.low, auc.high):
        assert (auc.value - t) ** 2 / (scale * model(t)) == pytest.approx(stats.chi2.ppf(0.95, 1))
    assert auc.method == "newcombe-classes"


def test_large_clusters_that_are_hardly_correlated_cost_little():
    truth, scores, random = drawn((400, 400, 400))
    plain = every_number(rw.multiclass(truth, scores))
    found = rw.multiclass(truth, scores, cluster=random.integers(0, 40, len(truth)))
    assert np.all(np.diff(every_number(found)[:, 1:3]) < 1.3 * np.diff(plain[:, 1:3]))
    cluster = found._pairwise.rows.cluster
    assert found.per_class[1].auc == rw.roc(truth == 1, scores[:, 1], cluster=cluster).auc


def test_conventional_intervals_and_tests_are_walds():
    truth, scores, random = drawn()
    first, second = (
        rw.multiclass(truth, x, conventional=True) for x in (scores, random.random(scores.shape))
    )
    value, low, _, se = every_number(first).T
    np.testing.assert_allclose(low, value - stats.norm.ppf(0.975) * se)
    assert (first.pairs[0, 1].method, first.per_class[0].auc.method) == ("wald", "delong")
    found = rw.compare(first, second)
    assert found.p == pytest.approx(2 * stats.norm.sf(abs(found.statistic)))
    assert rw.multiclass(truth, scores)._conventional()._main_estimates() == first._main_estimates()
    assert rw.multiclass(truth, scores, interval="logit").per_class[0].auc.method == "logit"


@pytest.mark.parametrize("seed", range(3))
def test_order_transforms_mirroring_and_the_scale_of_weights_change_nothing(seed):
    truth, scores, random = drawn(seed=seed)
    weights, order = random.uniform(1, 3, len(truth)), random.permutation(len(truth))
    expected = every_number(rw.multiclass(truth, scores, weights=weights))
    value, low, high, _ = expected.T
    assert np.all((low >= 0) & (low <= value) & (value <= high) & (high <= 1))
    for found in (
        rw.multiclass(truth[order], scores[order], weights=weights[order]),
        rw.multiclass(truth, np.exp(scores), weights=1e6 * weights),
        rw.multiclass(truth, -scores, direction="lower", weights=weights),
        rw.multiclass(truth, scores[:, ::-1], classes=[3, 2, 1, 0], weights=weights),
    ):
        np.testing.assert_allclose(every_number(found), expected, atol=1e-12)


def test_repeating_rows_within_clusters_adds_no_information():
    truth, scores, _ = drawn()
    twice = np.repeat(np.arange(len(truth)), 2)
    found = rw.multiclass(truth[twice], scores[twice], cluster=twice)
    np.testing.assert_allclose(every_number(found), every_number(rw.multiclass(truth, scores)))


def test_the_bootstrap_agrees_with_the_influence_values():
    truth, scores, _ = drawn((60, 40, 30))
    resampled = rw.multiclass(truth, scores, interval="bca", resamples=400)
    expected = every_number(rw.multiclass(truth, scores))[:, 3]
    np.testing.assert_allclose(every_number(resampled)[:, 3], expected, rtol=0.12)


def test_columns_are_matched_by_name_in_any_frame_and_order():
    truth, scores, _ = drawn((9, 8, 7))
    labels = np.array(["a", "ab", "b"])[truth]
    named = {"p_b": scores[:, 2], "p_a": scores[:, 0], "p_ab": scores[:, 1]}
    for given in (named, pd.DataFrame(named), pl.DataFrame(named)):
        found = rw.multiclass(labels, given)
        assert found.classes == ("b", "a", "ab")
        assert found.auc.value == pytest.approx(rw.multiclass(truth, scores).auc.value)


@pytest.mark.parametrize(
    ("truth", "scores", "options", "message"),
    [
        (list("abc"), np.eye(3), {}, "not named after the classes"),
        ([1, 2, 3], np.eye(3), {}, "not named after the classes"),
        (list("abc"), np.eye(3)[:, :2], {}, "2 columns of scores for the 3 classes"),
        (list("abc"), np.eye(3), {"classes": list("abd")}, "'c', which classes does not list"),
        (list("abc"), np.eye(3), {"classes": list("abb")}, "'b' twice"),
        (list("abc"), np.eye(3), {"classes": set("abc")}, "in order"),
        (list("ab"), {"a": [1, 0], "b": [0, 1]}, {"classes": list("ba")}, "Put both in one order"),
        (list("abc"), [1, 2, 3], {}, "needs the order of the classes"),
        ([0, 0], np.eye(2), {"classes": [0, 1]}, "only the class 0"),
        ([0, 1, None], np.eye(3)[:, :2], {}, "1 row with missing truth"),
        ([0, 1], [[1, np.nan], [0, 1]], {}, "1 row with missing score"),
        ([0, 1, 1], np.eye(2), {}, "3 rows but score has 2"),
        ([0, 1], [[1, 0], [1]], {}, "one length"),
        ([0, 1], {}, {}, "no columns"),
        ([0, 1], np.eye(2), {"seed": 1}, "does not resample"),
        ([0, 1], np.eye(2), {"interval": "bca", "stratified": True}, "cannot apply"),
        (pd.Series([0, 1]), pd.DataFrame(np.eye(2), index=[1, 0]), {}, "different indexes"),
    ],
)
def test_what_would_need_a_guess_raises(truth, scores, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.multiclass(truth, scores, **options)


def test_ordered_categories_give_the_order_and_no_direction_is_guessed():
    stage = pd.Categorical(["mild", "none", "grave"] * 2, ["none", "mild", "grave"], ordered=True)
    found = rw.multiclass(pd.Series(stage), [2, 3, 1] * 2)
    assert (found.classes, found.auc.value) == (("none", "mild", "grave"), 0)
    assert "under 0.5" in found.notes[0]


def test_perfect_scores_have_an_interval_of_real_width():
    truth = np.arange(21) % 3
    value, low, high, _ = every_number(rw.multiclass(truth, np.eye(3)[truth] * np.float32(9))).T
    assert np.all((value == 1) & (high == 1) & (low < 0.95))


def test_a_class_without_rows_is_undefined_and_the_rest_is_computed():
    truth, scores, _ = drawn((9, 8, 7))
    found = rw.multiclass(truth, np.c_[scores, scores[:, 0]], classes=range(4))
    without = rw.multiclass(truth, scores)
    np.testing.assert_allclose(every_number(found)[:3], every_number(without)[:3])
    assert np.isnan([found.per_class[3].auc.value, *numbers(found.pairs[0, 3])]).all()
    assert "no row of class 3" in str(found)


def test_a_class_of_one_row_gives_the_auc_without_an_interval():
    found = rw.multiclass(*drawn((9, 8, 1))[:2])
    assert np.isnan([found.auc.low, found.pairs[0, 2].low]).all()
    assert np.isfinite([found.auc.value, found.pairs[0, 1].low]).all()
    assert "single row of class 2" in found.notes[0]


def test_changing_the_input_later_changes_nothing():
    truth, scores, _ = drawn()
    scores = np.asfortranarray(scores)
    found, expected = rw.multiclass(truth, scores), rw.multiclass(truth, scores).to_dict()
    truth[:], scores[:] = 0, 0
    assert found.to_dict() == expected


def test_two_classes_give_delongs_statistic_on_the_rows_that_both_kept():
    truth, scores, random = drawn((40, 30))
    pair = [scores[:, 1], np.r_[np.nan, random.normal(truth[1:])]]
    expected = rw.compare(*(rw.roc(truth, x, missing="drop") for x in pair))
    first = rw.multiclass(truth, np.c_[-pair[0], pair[0]])
    second = rw.multiclass(truth, np.c_[pair[1], -pair[1]], classes=[1, 0], missing="drop")
    found = rw.compare(first, second)
    assert (found.paired, found.n) == (True, 69)
    assert found.statistic == pytest.approx(expected.statistic)


def test_a_rare_class_sets_the_degrees_of_freedom_of_a_comparison():
    truth, _, random = drawn((900, 900, 9))
    found = rw.compare(*(rw.multiclass(truth, random.random((len(truth), 3))) for _ in "ab"))
    assert 8 < found.df < 10
    assert found.p == pytest.approx(2 * stats.t.sf(abs(found.statistic), found.df))


@pytest.mark.parametrize("metric", METRICS)
def test_a_model_does_not_differ_from_itself(metric):
    truth, scores, _ = drawn()
    models = (rw.multiclass(truth, x) for x in (scores, np.exp(scores)))
    assert rw.compare(*models, metric=metric).p == 1


def test_results_over_other_classes_or_another_order_are_not_compared():
    truth, scores, _ = drawn()
    up, down = (rw.multiclass(truth, scores[:, 0], classes=x) for x in ([0, 1, 2, 3], [0, 2, 1, 3]))
    with pytest.raises(rw.InputError, match=r"order \(0, 1, 2, 3\) and the order \(0, 2, 1, 3\)"):
        rw.compare(up, down)


def test_the_command_matches_columns_by_name_and_takes_an_order(cli):
    start = ("multiclass", path("sim_3class.csv"), "--truth", "class", "--json")
    found = cli(*start, "--score", "p_c", "--score", "p_a", "--score", "p_b").json
    assert found["auc"]["value"] == pytest.approx(0.74839, abs=1e-5)
    order = [x for label in "ABC" for x in ("--classes", label)]
    found = cli(*start, "--score", "marker", *order).json
    assert found["auc"]["value"] == pytest.approx(0.68238, abs=1e-5)
    assert "--classes" in cli(*start, "--score", "marker").err


def test_the_command_orders_numbered_classes_by_value(cli, tmp_path):
    (tmp_path / "stages.csv").write_text("stage,x\n10,3\n2,2\n1.5,1\n10,3\n2,2\n1.5,1\n")
    found = cli("multiclass", tmp_path / "stages.csv", "--truth", "stage", "--score", "x", "--json")
    assert (found.json["classes"], found.json["auc"]["value"]) == ([1.5, 2, 10], 1)
