import numpy as np
import pandas as pd
import polars as pl
import pytest

import rocwise as rw
from rocwise.methods.curves.partial_interval import partial_interval
from tests.reference.loading import path

AT = {"age": 55, "site": "b"}
MODELS = {
    "strata": {"covariates": ["site", "sex"]},
    "normal": {"covariates": ["age", "site"], "residuals": "normal", "at": AT},
    "empirical": {"covariates": ["age", "site"], "at": AT},
}
each_model = pytest.mark.parametrize("model", MODELS)


def study(size=150, seed=0):
    random = np.random.default_rng(seed)
    y = random.permutation(size) % 5 < 2
    age, site = random.normal(50 + 8 * y, 10).round(), random.choice(list("abc"), size)
    x = (random.normal(y + age / 10 + (site == "c"), 1 + y / 3) * 2).round() / 2
    more = {"w": random.uniform(0.5, 2, size), "k": random.integers(1, 4, size)}
    return pd.DataFrame(
        {"y": y, "x": x, "age": age, "site": site, "sex": random.random(size) < 0.5} | more
    )


def adjusted(data, model, score="x", **options):
    return rw.adjusted("y", score, data=data, specificity=(0.6, 0.93), **MODELS[model] | options)


def statistics(found):
    return [each._measure(m) for each in (found, *found.specific) for m in each._metrics()]


def estimates(found):
    return [[(e := s.estimate).value, e.low, e.high, e.se] for s in statistics(found)]


def wins(first, second):
    gaps = np.round(np.subtract.outer(np.asarray(first), np.asarray(second)), 9)
    return (1 + np.sign(gaps)) / 2


def test_strata_match_every_weighted_pair():
    data = study()
    cases, controls = data[data.y], data[~data.y]
    same = np.equal.outer(
        *((part.site + part.sex.astype(str)).to_numpy(str) for part in (cases, controls))
    )
    pairs = same * controls.w.to_numpy()
    placed = (wins(cases.x, controls.x) * pairs).sum(axis=1) / pairs.sum(axis=1)
    found = adjusted(data, "strata", weights="w")
    assert found.auc.value == pytest.approx(np.average(placed, weights=cases.w))
    assert np.trapezoid(found.tpr, found.fpr) == pytest.approx(found.auc.value)


def test_empirical_residuals_match_every_pair_with_ties_as_halves():
    data = study().assign(age=lambda d: (d.age / 15).round())
    cases, controls = data[data.y], data[~data.y]
    sick, well = (np.polynomial.Polynomial.fit(part.age, part.x, 1) for part in (cases, controls))
    found = rw.adjusted("y", "x", covariates="age", data=data, at={"age": 4})
    residuals = controls.x - well(controls.age)
    assert found.auc.value == pytest.approx(wins(cases.x - well(cases.age), residuals).mean())
    moved = cases.x - sick(cases.age) + sick(4) - well(4)
    assert found.specific[0].auc.value == pytest.approx(wins(moved, residuals).mean())


@pytest.mark.parametrize("design", ["plain", "floor", "cluster"])
def test_one_stratum_gives_the_ordinary_curve(design):
    data = study().assign(site="a", family=np.arange(150) // 5)
    data["x"] = np.maximum(data.x, 8.5) if design == "floor" else data.x
    options = {"data": data, "cluster": "family" if design == "cluster" else None}
    found = rw.adjusted("y", "x", covariates="site", specificity=(0.7, 0.95), **options)
    curve = rw.roc("y", "x", **options)
    expected = curve.auc, rw.partial_auc(curve, specificity=(0.7, 0.95)).area
    np.testing.assert_allclose(estimates(found), [[e.value, e.low, e.high, e.se] for e in expected])
    assert (found.auc.method, found.partial_auc.method) == ("newcombe-adjusted", expected[1].method)
    assert found.tpr_at(0.21) == pytest.approx(np.interp(0.21, curve.fpr, curve.tpr))


def test_the_limits_at_stated_covariates_solve_their_equation():
    data = study(600)
    auc = rw.adjusted("y", "x", covariates="age", data=data, at={"age": 62}).specific[0].auc
    ages = data.age[data.y], data.age[~data.y]
    m, n = (len(x) / (1 + (62 - x.mean()) ** 2 / x.var(ddof=0)) for x in ages)

    def model(t):
        return t * (1 - t) / (m * n) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t)))

    ratio, informative = auc.se**2 / model(auc.value), 4 * min(m, n) * auc.value * (1 - auc.value)
    scale = max(ratio, (informative * ratio + 10) / (informative + 10))
    for t in (auc.low, auc.high):
        assert (auc.value - t) ** 2 / (scale * model(t)) == pytest.approx(1.959964**2)


def test_a_partial_area_over_many_strata_counts_the_negatives_of_three():
    data = study(600).assign(site=np.arange(600) % 20)
    options = {"covariates": "site", "method": "stratified", "specificity": (0.8, 1)}
    found = rw.adjusted("y", "x", data=data, **options)
    beside = data.site[data.y].map(data.site[~data.y].value_counts())
    sizes, area = (240, 3 / np.mean(1 / beside)), found.partial_auc
    expected = partial_interval((found.fpr, found.tpr), (0, 0.2), area.se**2, sizes)
    assert (area.low, area.high) == pytest.approx(expected.limits(0.95))


@pytest.mark.parametrize("method", ["stratified", "regression"])
def test_differences_between_clusters_that_the_covariates_explain_cost_nothing(method):
    data = study(1200).assign(centre=np.arange(1200) % 30)
    shifted = data.assign(x=data.x + 5 * data.centre)
    options = {"covariates": "centre", "cluster": "centre", "method": method}
    found = [rw.adjusted("y", "x", data=each, **options) for each in (data, shifted)]
    np.testing.assert_allclose(*map(estimates, found))
    assert found[1].auc.high - found[1].auc.low < 4.5 * found[1].auc.se


def test_conventional_curves_within_are_delongs():
    found = adjusted(study(), "strata", conventional=True, resamples=50)
    assert {found.auc.method, found.partial_auc.method} == {"bootstrap"}
    assert {x.auc.method for x in (found.curve, *found.strata.values())} == {"delong"}
    assert "rocwise" not in " ".join(x.text for x in found.view().methods)


def test_a_score_that_only_echoes_a_covariate_adjusts_to_chance():
    data = study(3000)
    echo = data.age + np.random.default_rng(1).normal(size=3000)
    found = rw.adjusted(data.y, echo, covariates=data.age)
    assert found.auc.low < 0.5 < found.auc.high < 0.65 < found.unadjusted.low


def test_json_holds_a_thinned_curve_and_the_frame_the_whole():
    found = rw.adjusted("y", "x", covariates="w", data=study(3000))
    assert len(found.to_dict()["points"]) <= 400 < len(found.to_pandas()) == len(found.fpr)


@pytest.mark.parametrize("model", ["strata", "normal"])
def test_influence_values_are_derivatives_by_the_rows_masses(model):
    data = study()
    weights = data.w.to_numpy() / data.w.mean()
    influences = [s.influence().values for s in statistics(adjusted(data, model, weights=weights))]
    for row in range(0, 150, 19):
        up, down = (
            np.array([s.value for s in statistics(adjusted(data, model, weights=weights + step))])
            for step in np.outer([1e-5, -1e-5], np.arange(150) == row)
        )
        assert [each[row] for each in influences] == pytest.approx((up - down) / 2e-5, abs=1e-8)


@each_model
def test_standard_errors_agree_with_a_bootstrap_that_refits(model):
    data = study(800).assign(age=lambda d: d.age + 15 * d.y)
    data["x"] += data.age / 10 + np.random.default_rng(0).normal(0, 0.2, 800)
    resampled = adjusted(data, model, interval="bootstrap", resamples=300)
    errors = [np.array(estimates(each))[:, 3] for each in (adjusted(data, model), resampled)]
    np.testing.assert_allclose(*errors, rtol=0.15)


@each_model
@pytest.mark.parametrize("options", [{}, {"interval": "bca", "resamples": 40}])
def test_counts_are_repeated_rows_in_any_order(model, options):
    data = study()
    repeated = data.loc[data.index.repeat(data.k)].sample(frac=1, random_state=0)
    found = adjusted(data, model, counts="k", **options), adjusted(repeated, model, **options)
    np.testing.assert_allclose(*map(estimates, found), rtol=1e-7)


@each_model
def test_units_direction_and_the_scale_of_weights_change_nothing(model):
    data = study()
    other = data.assign(x=1e6 - 30 * data.x, w=data.w * np.where(data.y, 3, 900))
    found = (
        adjusted(data, model, weights="w"),
        adjusted(other, model, weights="w", direction="lower"),
    )
    np.testing.assert_allclose(*map(estimates, found), rtol=1e-7)


def test_strata_ignore_any_increasing_transform_within_each():
    data = study()
    other = data.assign(x=np.where(data.site == "a", np.exp(data.x), data.x - 9))
    other.loc[other.x == other.x.max(), "x"] = np.inf
    np.testing.assert_allclose(
        estimates(adjusted(data, "strata")), estimates(adjusted(other, "strata"))
    )


@each_model
def test_copies_in_a_cluster_add_no_precision(model):
    data = study(300)
    copies = data.loc[data.index.repeat(3)].reset_index()
    clustered = adjusted(copies, model, cluster="index")
    assert clustered.auc.se == pytest.approx(adjusted(data, model).auc.se, rel=0.03)


@each_model
def test_separation_leaves_intervals_of_real_width(model):
    data = study().assign(x=lambda d: d.x + 99 * d.y)
    for statistic in statistics(adjusted(data, model)):
        found = statistic.estimate
        assert 0 < found.low < 0.999 * found.value
        assert found.value <= found.high <= statistic.bounds[1]


@each_model
def test_paired_comparisons_use_shared_rows_and_agree_with_the_bootstrap(model):
    data = study(400)
    data["z"] = data.x + np.random.default_rng(1).normal(size=400)
    data.loc[0, "z"] = np.nan
    pair = [adjusted(data, model, score, missing="drop") for score in "xz"]
    found, resampled = rw.compare(*pair), rw.compare(*pair, method="bootstrap", resamples=200)
    assert (found.paired, found.n) == (True, 399)
    assert found.difference.se == pytest.approx(resampled.difference.se, rel=0.2)
    assert rw.compare(pair[0], pair[0]).p == 1


def test_curves_at_two_ages_show_that_accuracy_falls_with_age():
    data = study(1500).assign(x=lambda d: d.x + d.y * (55 - d.age) / 20)
    young, old = rw.adjusted("y", "x", covariates="age", data=data, at={"age": [45, 65]}).specific
    found = rw.compare(young, old)
    assert found.names == ("x at age 45", "x at age 65")
    assert found.difference.low > 0.1
    assert found.difference.method == "mover"


def test_covariates_come_in_any_form():
    data = study()
    expected = rw.adjusted("y", "x", covariates=["age", "site"], data=data).auc.value
    codes = data.site.map({"a": 1, "b": 7, "c": 2})
    for given in (
        {"covariates": data[["age", "site"]]},
        {"covariates": pl.from_pandas(data[["site", "age"]])},
        {"covariates": {"a": data.age.tolist(), "s": data.site.tolist()}},
        {"covariates": {"a": data.age, "s": codes.astype("category")}},
        {"covariates": {"a": data.age, "s": codes}, "categorical": "s"},
    ):
        assert rw.adjusted(data.y, data.x, **given).auc.value == pytest.approx(expected)
    assert "categorical='site'" in rw.adjusted(data.y, data.x, covariates=codes).notes[0]


def test_an_interaction_brings_its_parts():
    found = rw.adjusted("y", "x", covariates="age:site", data=study())
    assert found.to_dict()["covariates"] == ["age", "site", "age:site"]


def test_missing_covariates_raise_or_are_counted():
    data = study()
    data.loc[:2, "age"], data.loc[5, "site"] = np.nan, None
    with pytest.raises(rw.InputError, match="3 rows with missing covariate 'age'"):
        adjusted(data, "normal")
    found = adjusted(data, "normal", missing="drop")
    np.testing.assert_allclose(estimates(found), estimates(adjusted(data.dropna(), "normal")))
    assert found.to_dict()["n_dropped"] == 4


def test_positives_without_a_negative_in_their_stratum_are_left_out_and_counted():
    data = study()
    alone = data.index[data.y][:3]
    data.loc[alone, "site"], data.loc[data.index[~data.y][:2], "site"] = "new", "well"
    found = rw.adjusted("y", "x", covariates="site", data=data)
    assert found.auc == rw.adjusted("y", "x", covariates="site", data=data.drop(alone)).auc
    assert "3 with no negative in their stratum" in found.notes[0]
    assert np.isnan(found.strata["well"].auc.value)
    assert "well" in found.notes[1]


def test_matched_pairs_give_the_share_of_pairs_in_order():
    scores = np.random.default_rng(0).normal([0, 1], size=(400, 2))
    pair = np.arange(800) // 2
    found = rw.adjusted(np.arange(800) % 2, scores.ravel(), covariates=pair, method="stratified")
    share = np.mean(scores[:, 1] > scores[:, 0])
    assert (found.auc.value, found.auc.se) == pytest.approx(
        (share, (share * (1 - share) / 399) ** 0.5)
    )


def test_the_direction_is_never_guessed_and_extrapolation_is_noted():
    found = rw.adjusted(
        "y", "x", covariates="age", data=study(), direction="lower", at={"age": 120}
    )
    assert found.auc.value < 0.5
    assert "under 0.5" in found.notes[0]
    assert "extrapolation" in found.notes[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covariates": []}, "is empty"),
        ({"covariates": "agee"}, "Did you mean 'age'"),
        ({"covariates": ["age", "months"]}, "collinear"),
        ({"covariates": "x"}, "follows exactly"),
        ({"covariates": ["age", "y"]}, "no negatives where 'y' is True"),
        ({"covariates": "y"}, "No stratum"),
        ({"covariates": ["age", "id"]}, "too many for 90 negatives"),
        ({"covariates": "endless"}, "infinite"),
        ({"covariates": "slip"}, "'5o'.*not a number"),
        ({"covariates": "age", "score": "endless"}, "infinite values"),
        ({"covariates": "age", "categorical": "site"}, "no covariate"),
        ({"covariates": "age", "residuals": "t"}, "Choose 'empirical'"),
        ({"covariates": "site", "method": "stratified", "residuals": "normal"}, "cannot apply"),
        ({"covariates": "site", "at": {"site": "a"}}, "at cannot apply"),
        ({"covariates": ["age", "site"], "at": {"age": 50}}, "needs values for"),
        ({"covariates": ["age", "site"], "at": {"age": 50, "site": "z"}}, "Choose 'a'"),
        ({"covariates": ["age", "k"], "at": {"age": [1, 2], "k": [1, 2, 3]}}, "different lengths"),
        ({"covariates": "age", "at": {"age": "old"}}, "finite number"),
        ({"covariates": "age", "seed": 3}, "seed cannot apply"),
    ],
)
def test_bad_input_raises(options, message):
    data = study()
    data = data.assign(months=12 * data.age, id=data.index.astype(str), slip=["5o", *data.age[1:]])
    data["endless"] = [np.inf, *data.age[1:]]
    with pytest.raises(rw.InputError, match=message):
        rw.adjusted("y", data=data, **{"score": "x"} | options)


def test_the_command_reads_covariates_of_both_kinds(cli):
    file = path("sim_adjusted_confounded.csv")
    columns = ["--truth", "disease", "--score", "marker", "--covariates", "age"]
    at = ["--at", "age=40", "--at", "age=70", "--at", "site=C"]
    found = cli("adjusted", file, *columns, "--categorical", "site", *at, "--json").only
    at = {"age": [40, 70], "site": "c"}
    expected = rw.adjusted("disease", "marker", covariates=list(at), at=at, data=pd.read_csv(file))
    assert found["specific"][1]["auc"]["value"] == pytest.approx(expected.specific[1].auc.value)
    assert cli("adjusted", file, *columns, "--score", "grade", "--json").json["comparison"][
        "paired"
    ]
    assert "--at 'age=VALUE'" in cli("adjusted", file, *columns, "--at", "40").err
    assert "--covariates COLUMN" in cli("adjusted", file, *columns[:4]).err
