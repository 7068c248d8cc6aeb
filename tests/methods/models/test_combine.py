import math

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special, stats

import rocwise as rw
from rocwise.core.resampling import Resampler
from rocwise.inference.auc_interval import auc_interval
from tests.reference.loading import cases, check, frame

Z = stats.norm.isf(0.025)


@pytest.fixture
def data():
    random = np.random.default_rng(1)
    a, b = random.normal(size=(2, 120))
    site = random.choice(["east", "north", "west"], 120)
    y = random.random(120) < special.expit(1.2 * a + 0.5 * b + (site == "west") - 0.5)
    weights, cluster = random.uniform(0.3, 3, 120), random.integers(25, size=120)
    return pd.DataFrame({"y": y, "a": a, "b": np.exp(b), "site": site, "w": weights, "c": cluster})


def design(data):
    sites = [data.site == "north", data.site == "west"]
    return np.column_stack([np.ones(len(data)), data.a, np.log2(data.b), *sites]).astype(float)


def model_of(data, **options):
    return rw.combine("y", ["a", "b", "site"], data=data, log="b", **{"resamples": 60} | options)


def likelihood(x, y, mass, beta, firth=False):
    risk = special.expit(x @ beta)
    penalty = np.linalg.slogdet((x.T * mass * risk * (1 - risk)) @ x)[1] / 2 if firth else 0
    return mass @ special.log_expit(np.where(y, 1, -1) * (x @ beta)) + penalty


def maximize(x, y, mass=None, firth=False, fixed=None):
    """By a general optimizer, with the coefficients in `fixed` held at their values."""
    mass, beta = np.ones(len(x)) if mass is None else np.asarray(mass), np.zeros(x.shape[1])
    free = np.array([place not in (fixed or {}) for place in range(len(beta))])
    beta[~free] = list((fixed or {}).values())

    def loss(values):
        beta[free] = values
        return -likelihood(x, np.asarray(y), mass, beta, firth)

    found = optimize.minimize(loss, beta[free], jac="3-point", options={"gtol": 1e-8})
    return -loss(found.x), beta


def values(model, part="value"):
    return np.array([getattr(x, part) for x in (model.intercept, *model.coefficients.values())])


@cases("model", "logistic", "added_value", "optimism")
@pytest.mark.parametrize("conventional", [False, True])
def test_reference(case, conventional):
    given = case["inputs"]
    options = {"data": frame(case["data"]), "positive": given["positive"]}
    model = rw.combine(given["truth"], given["markers"], conventional=conventional, **options)
    found = {"coefficients": values(model), "se": values(model, "se")}
    found["apparent_auc"] = model.curve.auc.value
    if given["quantity"] == "optimism":
        found |= {key: x.value for key, x in vars(model.corrected).items()}
    elif added := given.get("added"):
        found |= model.against(set(given["markers"]) - {added})._asdict()
        assert model.added[added] == pytest.approx(found["p"])
    check(case, found)


def test_logs_categories_and_tests_agree_with_a_general_optimizer(data):
    model, x = model_of(data), design(data)
    best, beta = maximize(x, data.y)
    assert list(model.coefficients) == ["a", "log2(b)", "site: north", "site: west"]
    assert values(model) == pytest.approx(beta, abs=1e-6)
    risk = special.expit(x @ beta)
    se = np.sqrt(np.diag(np.linalg.inv((x.T * risk * (1 - risk)) @ x)))
    ratio = model.odds_ratios["log2(b)"]
    expected = np.exp(beta[2] + np.array([0, -Z, Z]) * se[2])
    assert [ratio.value, ratio.low, ratio.high] == pytest.approx(expected, abs=1e-5)
    for p, kept in ((model.added["site"], 3), (model.against("a").p, 2), (model.p, 1)):
        deviance = 2 * (best - maximize(x[:, :kept], data.y)[0])
        assert p == pytest.approx(stats.chi2.sf(deviance, 5 - kept))


def test_the_equation_reproduces_the_risks(data):
    model = model_of(data)
    start, *terms = (
        model.equation.removeprefix("logit(risk) = ").replace(" - ", " + -").split(" + ")
    )
    numbers, names = zip(*(term.split(" × ") for term in terms), strict=True)
    assert names == ("a", "log2(b)", "[site: north]", "[site: west]")
    logits = design(data) @ np.array([start, *numbers], float)
    assert special.expit(logits) == pytest.approx(model.predict(data), abs=1e-5)


@pytest.mark.parametrize("whole", [False, True])
def test_separation_brings_firths_penalty_with_profile_intervals(whole):
    random = np.random.default_rng(2)
    y = np.arange(40) < 15
    sign = y + random.random(40) * 0.9 if whole else y & (np.arange(40) < 6)
    x = np.column_stack([np.ones(40), random.normal(y), sign])
    model = rw.combine(y, x[:, 1:], resamples=20)
    best, beta = maximize(x, y, firth=True)
    assert model.firth
    assert "separation" in [note.code for note in model.notes]
    assert "Firth" in " ".join(method.text for method in model.view().methods)
    assert values(model) == pytest.approx(beta, abs=1e-5)
    for place, (name, found) in enumerate(model.coefficients.items(), 1):
        assert found.method == "profile-likelihood"
        low, high, null = (
            2 * (best - maximize(x, y, firth=True, fixed={place: at})[0])
            for at in (found.low, found.high, 0)
        )
        assert [low, high] == pytest.approx([Z**2] * 2, abs=1e-4)
        assert model.added[name] == pytest.approx(stats.chi2.sf(null, 1), rel=1e-4)


def test_firths_odds_ratio_of_a_table_adds_a_half_to_each_cell():
    model = rw.combine([1, 1, 0], [1, 0, 0], counts=[7, 3, 20])
    assert model.odds_ratios["marker 1"].value == pytest.approx(7.5 * 20.5 / (3.5 * 0.5))


@pytest.mark.parametrize("seed", range(30))
def test_separation_is_found_exactly_where_a_linear_program_finds_it(seed):
    random = np.random.default_rng(seed)
    y = np.arange(16) < 6
    x = np.column_stack(
        [np.exp(3 * random.normal(y)), random.normal(2 * y).round(), random.normal(y)]
    )
    signed = np.column_stack([np.ones(16), x]) * np.where(y, 1, -1)[:, None]
    best = optimize.linprog(-signed.sum(axis=0), -signed, np.zeros(16), bounds=(-1, 1))
    assert rw.combine(y, x).firth == (best.fun < -1e-7)


def test_units_and_origins_change_no_risk(data):
    moved = data.assign(a=1.7e9 + 1e3 * data.a, b=1e-200 * data.b)
    first, second = model_of(data), model_of(moved)
    assert second.predict(moved) == pytest.approx(first.predict(data), abs=1e-7)
    assert second.added == pytest.approx(first.added, rel=1e-6)


def test_an_extreme_value_is_no_separation(data):
    data.loc[data.y.idxmax(), "a"] = 1e9
    model = model_of(data)
    rest = model_of(data.drop(data.y.idxmax()))
    assert not model.firth
    assert values(model) == pytest.approx(values(rest), abs=1e-6)


def test_counts_are_repeated_rows_and_order_changes_nothing(data):
    counts = np.arange(120) % 3
    repeated = data.loc[data.index.repeat(counts)].sample(frac=1, random_state=0)
    first, second = model_of(data, counts=counts), model_of(repeated)
    numbers = [x.to_pandas("tidy").iloc[:, 3:].to_numpy() for x in (first, second)]
    np.testing.assert_allclose(*numbers, rtol=1e-8)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("conventional", [False, True])
def test_weights_and_clusters_get_the_sandwich_and_rao_and_scotts_test(
    data, clustered, conventional
):
    cluster = data.c if clustered else None
    model = model_of(data, weights=1e6 * data.w, cluster=cluster, conventional=conventional)
    x, y, w = design(data), data.y.to_numpy(), (data.w / data.w.mean()).to_numpy()
    best, beta = maximize(x, y, w)
    risk = special.expit(x @ beta)
    units = (
        [np.flatnonzero(data.c == c) for c in set(data.c)] if clustered else np.arange(120)[:, None]
    )

    def information(rows):
        return (x[rows].T * (w * risk * (1 - risk))[rows]) @ x[rows]

    total = information(slice(None))
    changes = np.array(
        [
            np.linalg.solve(total - information(u) * (not conventional), (w * (y - risk))[u] @ x[u])
            for u in units
        ]
    )
    variance = changes.T @ changes * (len(units) / (len(units) - 1) if conventional else 1)
    df = 1e12 if conventional else w.sum() ** 2 / sum(w[u].sum() ** 2 for u in units) - 1
    reach = stats.t.isf(0.025, df) * np.sqrt(np.diag(variance))
    assert values(model, "high") == pytest.approx(beta + reach, abs=1e-5)
    effects = np.linalg.eigvals(np.linalg.solve(np.linalg.inv(total)[3:, 3:], variance[3:, 3:]))
    ratio = 2 * (best - maximize(x[:, :3], y, w)[0]) / effects.sum()
    expected = stats.f.sf(ratio, effects.sum() ** 2 / (effects**2).sum(), df)
    assert model.added["site"] == pytest.approx(expected, rel=1e-4)


def test_a_category_within_one_cluster_has_no_interval(data):
    data["site"] = np.where(data.c == data.c[0], "west", np.where(data.c % 2, "east", "north"))
    model = model_of(data, cluster="c")
    assert [math.isnan(x.low) for x in model.odds_ratios.values()] == [False, False, False, True]
    assert "undefined-interval" in [note.code for note in model.notes]


@pytest.mark.parametrize("options", [{}, {"weights": "w", "cluster": "c"}])
def test_corrected_figures_and_their_intervals_follow_their_formulas(data, options):
    model = model_of(data, resamples=30, **options)
    inner, x, y = model._model, design(data), data.y.to_numpy()
    drawn = Resampler(inner.rows, model.options, order=(inner.pattern, y)).run(lambda x: x)
    mass = inner.rows.masses

    def figures(logits, mass):
        pairs = np.sign(logits[y][:, None] - logits[~y]) / 2 + 0.5
        auc = np.average(pairs, weights=np.outer(mass[y], mass[~y]))
        slope = maximize(np.column_stack([x[:, 0], logits]), y, mass)[1][1]
        return np.array([auc, slope, np.average((special.expit(logits) - y) ** 2, weights=mass)])

    fits = [x @ maximize(x, y, each)[1] for each in drawn]
    own = np.array([figures(*pair) for pair in zip(fits, drawn, strict=True)])
    tested = np.array([figures(logits, mass) for logits in fits])
    logits, optimism = x @ values(model), (own - tested).mean(axis=0)
    auc, slope, brier = figures(logits, mass) - optimism
    variance = (own - tested).var(axis=0, ddof=1)
    as_marker = rw.combine(y, logits, conventional=True, weights=mass, cluster=inner.rows.cluster)
    sandwich = as_marker.coefficients["marker 1"].se ** 2 * (1 - 1 / inner.rows.units())
    variance[1] = max(variance[1], sandwich)
    variance += optimism**2 / 2
    sample, df = model.curve.sample, model.curve._auc.df
    z = stats.t.isf(0.025, df) * np.array([-1, 1])
    newcombe = auc_interval(auc, variance[0], *sample.effective_sizes)
    on_logit = special.logit(brier) + z * variance[2] ** 0.5 / (brier * (1 - brier))
    expected = [
        [auc, *map(newcombe.limit, z.tolist())],
        [slope, *(slope + z * variance[1] ** 0.5)],
        [brier, *special.expit(on_logit)],
    ]
    found = [[e.value, e.low, e.high] for e in vars(model.corrected).values()]
    np.testing.assert_allclose(found, expected, atol=1e-4)
    shifted = own - optimism
    shifted[:, 1] = tested[:, 1]
    textbook = model_of(data, resamples=30, conventional=True, **options).corrected
    found = [[e.low, e.high] for e in vars(textbook).values()]
    np.testing.assert_allclose(found, np.quantile(shifted, [0.025, 0.975], axis=0).T, atol=1e-5)
    assert model._conventional().corrected == textbook


def test_without_overlap_the_corrected_intervals_keep_a_width():
    y = np.arange(60) < 30
    found = rw.combine(y, 100 * y + np.arange(60) % 7, resamples=50).corrected
    assert found.auc.low < 0.96
    assert found.brier.high == pytest.approx(found.brier.value + (1 - 0.05 ** (1 / 60)) / 2)
    assert math.isnan(found.slope.value)


def test_noise_is_corrected_towards_chance_and_too_few_events_are_named():
    random = np.random.default_rng(3)
    model = rw.combine(np.arange(100) < 30, random.normal(size=(100, 12)), resamples=200)
    assert model.apparent.auc.low > 0.5
    assert model.corrected.auc.low < 0.5
    assert [note.code for note in model.notes] == ["few-events"]


def test_resamples_that_lack_a_category_are_counted(data):
    data.loc[:3, "site"] = ["p", "q", "r", "s"]
    model = model_of(data)
    assert math.isnan(model.corrected.auc.value)
    assert "leaves the corrected figures undefined" in model.notes[-1]


def test_predict_is_frozen_and_gives_the_curves_own_risks(data):
    model = model_of(data)
    assert model.predict(data).tolist() == model.curve.sample.score.tolist()
    other = data[data.site == "west"].copy()
    other.loc[other.index[0], "a"], other.loc[other.index[1], "site"] = np.nan, None
    found = model.predict(other[["site", "b", "a"]])
    assert np.isnan(found[:2]).all()
    assert found[2:].tolist() == model.predict(data)[other.index[2:]].tolist()
    plain = rw.combine("y", ["a", "b"], data=data)
    assert plain.predict(data[["a", "b"]].to_numpy()).tolist() == plain.predict(data).tolist()
    numbered = data[["a", "b"]].set_axis([0, 1], axis=1)
    assert rw.combine(data.y, numbered).predict(numbered).tolist() == plain.predict(data).tolist()
    for bad, message in (
        (data.assign(site="south"), "holds 'south', but the model was fitted to"),
        (data.assign(b=0), "no logarithm"),
        (data.drop(columns="b"), "no column 'b'"),
        (np.ones((4, 2)), "has 2 columns"),
    ):
        with pytest.raises(rw.InputError, match=message):
            model.predict(bad)


def test_rows_that_are_left_out_bring_no_category_and_no_error(data):
    data["y"] = np.where(data.y, "ill", "well")
    data.loc[0, ["y", "site", "b"]] = "unsure", "south", -1.0
    data.loc[1, "a"] = np.nan
    labels = {"positive": "ill", "negative": "well"}
    with pytest.raises(rw.InputError, match="1 row with missing marker 'a'"):
        model_of(data, **labels)
    model = model_of(data, **labels, missing="drop")
    assert model.coefficients == model_of(data[2:], **labels).coefficients
    assert model.n_dropped == 2


def test_no_paired_test_is_run_on_the_models_own_rows(data):
    model, marker = model_of(data), rw.roc("y", "a", data=data)
    nested = rw.combine("y", ["a"], data=data)
    partial = [rw.partial_auc(x, specificity=(0.8, 1)) for x in (model.curve, marker)]
    for results in (
        (model.curve, marker),
        (marker, model.curve),
        (model.curve, nested.curve),
        partial,
    ):
        for options in ({}, {"paired": True}, {"conventional": True}):
            with pytest.raises(rw.InputError, match="likelihood-ratio"):
                rw.compare(*results, **options)
    assert "apparent" in [note.code for note in partial[0].notes]
    derived, other = model_of(data[:70]), data[70:]
    assert not rw.compare(derived.curve, rw.roc(other.y, derived.predict(other))).paired


@pytest.mark.parametrize(
    ("markers", "options", "message"),
    [
        ([], {}, "No marker was given"),
        (["a", "y"], {}, "among the markers"),
        (["a", "one"], {}, "'one' has one value"),
        (["a", "b", "sum"], {}, "'sum' follows from those before it"),
        (["a"], {"log": "a"}, "of 0 or less"),
        (["a"], {"log": "b"}, "log='b' is not among 'a'"),
        (["site"], {"log": "site"}, "categories, which have no logarithm"),
        (["a"], {"categorical": "a"}, "limit is 30 categories"),
        (["endless"], {}, "infinite"),
        (["a"], {"cluster": "one"}, "one cluster"),
        (["a"], {"weights": "y"}, "only one class"),
    ],
)
def test_bad_input_names_its_cause(data, markers, options, message):
    data = data.assign(one=1, sum=data.a + 2 * data.b, endless=np.inf)
    with pytest.raises(rw.InputError, match=message):
        rw.combine("y", markers, data=data, **options)


def test_the_command_gives_what_the_library_does(data, cli, tmp_path):
    data.to_csv(tmp_path / "a.csv", index=False)
    words = "--truth y --score a --score b --log B --score site --resamples 60 --cluster c --json"
    found = cli("combine", tmp_path / "a.csv", *words.split()).json
    expected = model_of(data, cluster="c")
    assert found["equation"] == expected.equation
    assert found["corrected"]["auc"]["low"] == pytest.approx(expected.corrected.auc.low)


def test_results_past_a_limit_enter_as_stated_values(data, tmp_path):
    low, high, below = data.b < 0.5, data.b > 3, data.a < -1
    typed = data.assign(
        a=data.a.astype(object).mask(below, "<-1"),
        b=data.b.astype(object).mask(low, "<0.5").mask(high, ">3"),
    )
    filled = data.assign(a=data.a.clip(-1), b=data.b.mask(low, 0.25).mask(high, 3))
    typed.to_csv(tmp_path / "a.csv", index=False)
    read = rw.read(tmp_path / "a.csv", ["y", "a", "b", "site"], numeric=["a", "b"])
    model, (_, beta) = model_of(read), maximize(design(filled), data.y)
    assert [x.value for x in model.coefficients.values()] == pytest.approx(beta[1:], abs=1e-4)
    assert model.predict(read) == pytest.approx(model.predict(filled), rel=1e-12)
    said = "a <-1 as -1, b <0.5 as 0.25 and b >3 as 3"
    assert any(said in method.text for method in model.view().methods)
    assert any(said in note for note in model.notes)


@pytest.mark.parametrize(
    ("factor", "per", "step"),
    [(1, "per unit", 1), (0.003, "per 0.001 units", 0.001), (4000, "per 1,000 units", 1000)],
)
def test_the_table_has_odds_ratios_for_a_rise_that_suits_the_marker(data, factor, per, step):
    model = model_of(data.assign(a=data.a * factor))
    _, beta = maximize(design(data), data.y)
    row = model.to_pandas().iloc[0]
    assert row.unit == per
    assert row.odds_ratio == pytest.approx(math.exp(beta[1] / factor * step), rel=1e-4)
    assert row.odds_ratio_low == pytest.approx(model.odds_ratios["a"].low ** step)
    assert model.coefficients["a"].value == pytest.approx(beta[1] / factor, rel=1e-4)
    assert f"a, {per}" in repr(model.charts()["odds_ratios"]())
