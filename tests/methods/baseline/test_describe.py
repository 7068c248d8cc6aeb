import itertools
import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rocwise as rw


@pytest.fixture
def data():
    random = np.random.default_rng(0)
    group = random.choice(["a", "b", "c"], 210)
    age = random.normal(50 + 3 * (group == "a"), 8 + 5 * (group == "b")).round()
    columns = {"group": group, "age": age, "mass": age + random.normal(size=210)}
    columns |= {"site": random.choice(["x", "y", "z"], 210), "sex": random.integers(1, 3, 210)}
    return pd.DataFrame(columns | {"w": random.uniform(0.2, 3, 210), "c": np.arange(210) // 5})


def described(data, **options):
    return rw.describe("group", ["age", "mass", "site", "sex"], data=data, mean="mass", **options)


def welch_anova(samples):
    n, means = np.array([*map(len, samples)]), np.array([*map(np.mean, samples)])
    w, k = n / np.array([np.var(x, ddof=1) for x in samples]), len(samples)
    a = np.sum(w * (means - np.average(means, weights=w)) ** 2) / (k - 1)
    h = np.sum((1 - w / w.sum()) ** 2 / (n - 1))
    return stats.f.sf(a / (1 + 2 * (k - 2) * h / (k * k - 1)), k - 1, (k * k - 1) / (3 * h))


@pytest.mark.parametrize("labels", ["ab", "abc"])
def test_figures_and_tests_agree_with_numpy_and_scipy(data, labels):
    table = described(data, **({"positive": "a", "negative": "b"} if labels == "ab" else {}))
    data = data[data.group.isin([*labels])]
    ages, masses = ([x.to_numpy() for _, x in data.groupby("group")[k]] for k in ("age", "mass"))
    for label, age, mass in zip(labels, ages, masses, strict=True):
        found = table.figures["age"][label] | table.figures["mass"][label]
        assert [found[x] for x in ("q1", "median", "q3")] == [*np.quantile(age, [0.25, 0.5, 0.75])]
        assert [found["mean"], found["sd"]] == pytest.approx([mass.mean(), mass.std(ddof=1)])
    assert table.overall["site"]["counts"] == dict(data.site.value_counts())
    two = labels == "ab"
    expected = {
        "age": (stats.mannwhitneyu if two else stats.kruskal)(*ages).pvalue,
        "mass": stats.ttest_ind(*masses, equal_var=False).pvalue if two else welch_anova(masses),
        **{
            x: stats.chi2_contingency(pd.crosstab(data.group, data[x]), correction=False).pvalue
            for x in ("site", "sex")
        },
    }
    assert table.p == pytest.approx(expected)


def of_table(cells):
    rows, columns = np.indices(np.shape(cells)).reshape(2, -1)
    table = rw.describe(rows, {"x": columns}, categorical="x", counts=np.ravel(cells))
    return table.tests["x"], table.p["x"]


@pytest.mark.parametrize("cells", [[[3, 1], [1, 3]], [[0, 9], [6, 40]], [[2, 900], [9, 100_000]]])
def test_sparse_tables_get_fishers_test(cells):
    assert of_table(cells) == ("Fisher exact", pytest.approx(stats.fisher_exact(cells).pvalue))


@pytest.mark.parametrize("cells", [[[3, 0, 2], [1, 4, 0]], [[2, 0, 1], [0, 3, 0], [1, 0, 2]]])
def test_larger_sparse_tables_agree_with_a_list_of_all_tables(cells, monkeypatch):
    cells = np.array(cells)
    every = stats.random_table(cells.sum(axis=1), cells.sum(axis=0))
    rows = [
        [x for x in itertools.product(range(n + 1), repeat=3) if sum(x) == n] for n in cells.sum(1)
    ]
    chances = every.pmf(np.array([*itertools.product(*rows)]))
    p = chances[chances <= every.pmf(cells) * (1 + 1e-9)].sum()
    assert of_table(cells) == ("Fisher exact", pytest.approx(p))
    monkeypatch.setattr("rocwise.methods.baseline.group_tests._MOST_TABLES", 1)
    assert of_table(cells) == ("Fisher Monte Carlo", pytest.approx(p, abs=0.004))


def test_a_sparse_table_of_billions_gets_pearsons_test():
    cells = np.array([[3e9, 1e9, 1], [3e9, 1e9, 4]])
    assert of_table(cells) == ("chi-square", pytest.approx(stats.chi2_contingency(cells).pvalue))


def test_counts_are_repeated_rows(data):
    counts = np.arange(210) % 4
    first, second = described(data, counts=counts), described(data.loc[data.index.repeat(counts)])
    numbers = [x.to_pandas("tidy").iloc[:, 3:].to_numpy() for x in (first, second)]
    np.testing.assert_allclose(*numbers, rtol=1e-9)


def test_weights_change_shares_but_not_counts(data):
    table, own = described(data, weights="w"), data[data.group == "a"]
    found = table.figures["site"]["a"]
    assert found["counts"] == dict(own.site.value_counts())
    assert found["shares"] == pytest.approx(dict(own.groupby("site").w.sum() / own.w.sum()))
    assert table.figures["mass"]["a"]["mean"] == pytest.approx(np.average(own.mass, weights=own.w))
    median = np.quantile(own.age, 0.5, weights=own.w, method="inverted_cdf")
    assert table.figures["age"]["a"]["median"] == pytest.approx(median, abs=1)
    assert (
        described(data, weights=np.full(210, 0.3)).figures["age"] == described(data).figures["age"]
    )
    assert "weighted" in [note.code for note in table.notes]


@pytest.mark.parametrize("conventional", [False, True])
def test_two_groups_under_a_design_get_a_t_test_on_cluster_totals(data, conventional):
    data = data[data.group != "c"]
    table = described(data, weights="w", cluster="c", conventional=conventional)
    ranks = [data.w[data.age < x].sum() + data.w[data.age == x].sum() / 2 for x in data.age]
    for name, x in {"age": np.array(ranks), "mass": data.mass, "sex": data.sex}.items():
        gap, totals, units = 0, 0, []
        for sign, label in ((1, "a"), (-1, "b")):
            w = data.w * (data.group == label) / data.w[data.group == label].sum()
            units += [
                data.c.nunique() if conventional else 1 / np.sum(w.groupby(data.c).sum() ** 2)
            ]
            gap += sign * (w @ x)
            factor = math.sqrt(units[-1] / (units[-1] - 1))
            totals += sign * factor * (w * (x - w @ x)).groupby(data.c).sum()
        expected = 2 * stats.t.sf(abs(gap) / math.sqrt(totals @ totals), min(units) - 1)
        assert table.p[name] == pytest.approx(expected)


def test_rows_copied_within_their_clusters_add_no_evidence(data):
    once, thrice = (described(x, cluster=x.index) for x in (data, data.loc[data.index.repeat(3)]))
    assert thrice.p == pytest.approx(once.p)
    assert once.p["site"] == pytest.approx(described(data).p["site"], abs=0.03)


def test_the_table_prints_as_a_paper_has_it(cli, tmp_path):
    lines = ["Group,Age,Sex,CRP", "ill,61,f,12.5", "ill,70,m,<0.5", "ill,,m,40", "ill,64,m,7"]
    lines += ["well,50,f,<0.5", "well,55,,<0.5", "well,57,f,<0.5", "unsure,90,x,3"]
    (tmp_path / "a.csv").write_text("\n".join(lines))
    words = "--truth Group --positive ill --negative well --column CRP --column Sex --mean Age"
    found = cli("describe", tmp_path / "a.csv", *words.split(), "--json").json
    assert [[*row.values()][:4] for row in found["table"]] == [
        ["CRP, median (IQR)", "<0.5 (<0.5 to 9.75)", "9.75 (5.38 to 19.38)", "<0.5 (<0.5 to <0.5)"],
        ["Sex, n (%)", "", "", ""],
        ["  f", "3 (50.0%)", "1 (25.0%)", "2 (100.0%)"],
        ["  m", "3 (50.0%)", "3 (75.0%)", "0 (0.0%)"],
        ["  Missing", "1 (14.3%)", "0 (0.0%)", "1 (33.3%)"],
        ["Age, mean (SD)", "59.50 (7.06)", "65.00 (4.58)", "54.00 (3.61)"],
        ["  Missing", "1 (14.3%)", "1 (25.0%)", "0 (0.0%)"],
    ]
    assert found["left_out"] == {"another label": 1}
    assert (
        "leave it out of --mean"
        in cli("describe", tmp_path / "a.csv", *words.split()[:6], "--mean", "CRP").err
    )


def test_what_cannot_be_tested_is_still_described(data):
    data = data.assign(age=data.age.where(data.group == "a"), mass=np.nan, site="x")
    table = described(data)
    assert [math.isnan(p) for p in table.p.values()] == [True, True, True, False]
    assert table.figures["age"]["b"]["missing"] == table.groups["b"]
    assert "nan" not in str(table)
    assert table.notes[0].startswith("age, mass and site cannot be tested")


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ([], {}, "No column was given"),
        (["site"], {"mean": "site"}, "categories, which have no mean"),
        (["age"], {"mean": "mass"}, "mean='mass' is not among 'age'"),
        (["c"], {"categorical": "c"}, "limit is 30 categories"),
        ({"x": [1, 2]}, {}, "has 210 rows but"),
    ],
)
def test_bad_input_names_its_cause(data, columns, options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.describe("group", columns, data=data, **options)
