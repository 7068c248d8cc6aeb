"""Which rows are compared. The right values are those of the same rows lined up by hand."""

import json
import pickle
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import rocwise as rw


def cohort(n=200, seed=0):
    random = np.random.default_rng(seed)
    y = (random.random(n) < 0.4).astype(int)
    a, b = special.expit(random.normal(size=(2, n)) / 2 + random.normal(size=n) + [y, y / 2] - 1)
    more = {"t": random.exponential(2 - a), "grade": y + (random.random(n) < 0.5)}
    return pd.DataFrame({"y": y, "a": a, "b": b, "site": np.arange(n) % 3, **more})


DATA = cohort()
IDS = [f"patient-{row:04}" for row in range(200)]


def roc(data, score="a", **options):
    return rw.roc("y", score, data=data, **options)


def both(first, second, **options):
    return rw.compare(roc(first, "a"), roc(second, "b"), **options)


KINDS = {
    "curve": roc,
    "partial": lambda d, s: rw.partial_auc(roc(d, s), specificity=(0.7, 1)),
    "table": lambda d, s: rw.at_threshold(roc(d, s), 0.4),
    "precision": lambda d, s: rw.precision_recall(roc(d, s)),
    "calibration": lambda d, s: rw.calibration(roc(d, s)),
    "decision": lambda d, s: rw.decision_curve(roc(d, s), thresholds=0.3),
    "cutpoint": lambda d, s: rw.cutpoint(roc(d, s)),
    "smooth": lambda d, s: rw.smooth(roc(d, s)),
    "weighted": lambda d, s: roc(d, s, weights="t", cluster="site"),
    "concordance": lambda d, s: rw.concordance("t", "y", s, data=d),
    "time": lambda d, s: rw.time_roc("t", "y", s, data=d, horizon=1),
    "classes": lambda d, s: rw.multiclass("grade", s, data=d),
    "adjusted": lambda d, s: rw.adjusted("y", s, covariates="site", data=d),
    "folds": lambda d, s: rw.cross_validated("y", s, fold="site", data=d),
    "agreement": lambda d, s: rw.agreement(d["y"], d[s] > 0.4),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("paired", [None, True])
def test_every_kind_of_result_is_paired_by_its_index(kind, paired):
    make, part = KINDS[kind], DATA.sample(170, random_state=1)
    found = rw.compare(make(DATA, "a"), make(part, "b"), paired=paired)
    lined_up = part.sort_index()
    expected = rw.compare(make(lined_up, "a"), make(lined_up, "b"))
    assert (found.paired, found.n) == (True, 170)
    assert found.p == pytest.approx(expected.p)
    assert found.difference.low == pytest.approx(expected.difference.low)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(200),
        pd.Index(IDS),
        pd.Index(np.arange(200) + 1, name="id"),
        pd.date_range("2020", periods=200),
        pd.MultiIndex.from_product([range(100), ["L", "R"]]),
    ],
    ids=lambda index: type(index).__name__,
)
def test_shuffled_and_partly_overlapping_frames_pair_even_after_pickling(index):
    data = DATA.set_axis(index)
    assert both(data, data.sample(frac=1, random_state=0)).p == pytest.approx(both(DATA, DATA).p)
    first, second = roc(data.iloc[:180]), roc(data.iloc[20:].sample(frac=1, random_state=0), "b")
    found = rw.compare(first, pickle.loads(pickle.dumps(second)))
    assert found.p == pytest.approx(both(DATA[20:180], DATA[20:180]).p)
    assert "160 rows" in found.notes[0]


def test_gaps_and_dropna_give_the_same_comparison():
    data = DATA.assign(a=DATA.a.mask(DATA.index % 9 == 0), b=DATA.b.mask(DATA.index % 7 == 0))
    found = rw.compare(roc(data, missing="drop"), roc(data.dropna(subset="b")[::-1], "b"))
    assert found.p == pytest.approx(both(data.dropna(), data.dropna()).p)


def test_ids_pair_sorted_truths_whatever_their_type():
    data = DATA.sort_values("y").set_axis(pd.Index(np.arange(200) + 500, name="id"))
    moved = data.sort_values(["y", "b"])
    moved.index = moved.index.astype(float)
    assert both(data, moved).p == pytest.approx(both(data, data).p)


@pytest.mark.parametrize("seed", range(1, 20))
def test_separate_samples_stay_separate(seed):
    mixed, other = DATA.sample(frac=1, random_state=seed), cohort(seed=seed)
    assert not both(mixed[:100], mixed[100:]).paired
    assert not both(DATA, other).paired
    assert not both(DATA, other[:150]).paired
    assert not both(DATA[DATA.t > 0.3], other[other.t > 0.3]).paired
    assert not both(pd.concat([DATA, cohort(seed=50)]), other).paired


def test_entries_of_one_dict_need_not_be_of_the_same_rows():
    other = cohort(seed=1)
    columns = {"y_train": DATA.y, "s_train": DATA.a, "y_test": other.y, "s_test": other.a}
    data = {name: values.to_numpy() for name, values in columns.items()}
    train, test = (rw.roc(f"y_{x}", f"s_{x}", data=data) for x in ("train", "test"))
    assert rw.compare(train, test).p == rw.compare(roc(DATA), roc(other), paired=False).p
    assert rw.compare(train, rw.roc("y_test", "s_train", data=data)).paired
    data["y_test"] = np.r_[1 - data["y_train"][:10], data["y_train"][10:]]
    with pytest.raises(rw.InputError, match="mostly agree"):
        rw.compare(train, rw.roc("y_test", "s_test", data=data))


NAMED = DATA.set_axis(IDS)
UNCLEAR = {
    "truth differs": (NAMED, cohort(seed=1).set_axis(IDS)),
    "share only": (NAMED[:120], NAMED[90:]),
    "several rows": (NAMED, NAMED.sample(200, replace=True, random_state=0)),
    "no index label": (NAMED, NAMED.rename(index=str.upper)),
    "too regular": (x := DATA.sort_values("y", ignore_index=True), x.sample(150, random_state=0)),
    "only count": (DATA, DATA[:190]),
    "truth differs for": (DATA, DATA.drop(180).reset_index(drop=True)),
}


@pytest.mark.parametrize("cause", UNCLEAR)
def test_unclear_indexes_raise_and_show_no_label(cause):
    with pytest.raises(rw.InputError, match=cause) as error:
        both(*UNCLEAR[cause])
    assert "patient" not in str(error.value).lower()
    assert not both(*UNCLEAR[cause], paired=False).paired


def test_the_remedies_for_a_small_overlap_work():
    first, second = UNCLEAR["share only"]
    assert both(first, second, paired=True).p == pytest.approx(both(*[NAMED[90:120]] * 2).p)
    found = rw.compare(*(roc(x, cluster=list(x.index)) for x in (first, second)))
    assert (found.n, "shared cluster" in str(found)) == (230, True)


@pytest.mark.parametrize(
    "frames",
    [
        (NAMED[:100], NAMED[100:]),
        (DATA, DATA.sample(frac=1, random_state=0, ignore_index=True)),
        UNCLEAR["several rows"],
        UNCLEAR["truth differs for"],
    ],
)
def test_paired_true_never_pairs_the_wrong_rows(frames):
    with pytest.raises(rw.InputError):
        both(*frames, paired=True)


def test_no_label_leaves_in_a_pickle_json_or_report(tmp_path):
    found = both(NAMED, NAMED.sample(150, random_state=0))
    rw.report(found).save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_bytes()
    for content in (pickle.dumps((roc(NAMED), found)), json.dumps(found.to_dict()).encode(), page):
        assert b"patient-" not in content


def test_reclassification_matches_rows_by_index():
    part = DATA.sample(170, random_state=1)
    found, expected = (rw.reclassification(roc(x), roc(part, "b")) for x in (DATA, part))
    assert (found.nri.value, found.idi.low) == pytest.approx((expected.nri.value, expected.idi.low))
    assert any("170 rows" in note for note in found.notes)


@pytest.mark.parametrize("kind", ["curve", "table", "calibration"])
@pytest.mark.parametrize("gaps", [(0, 20, 50), (60, 130, 200)], ids=["some complete", "none"])
def test_each_pair_uses_its_own_complete_rows(kind, gaps):
    data = DATA.assign(c=(DATA.a + DATA.b) / 2)
    for name, start, end in zip("abc", (0, *gaps), gaps, strict=False):
        data.loc[start : end - 1, name] = np.nan
    make = {"curve": lambda x: x, "table": lambda x: rw.at_threshold(x, 0.4)}
    make = make.get(kind, rw.calibration)
    joint = rw.compare(*(make(roc(data, name, missing="drop")) for name in "abc"))
    for pair, names, row in zip(
        joint.pairs, combinations("abc", 2), joint.to_dict()["pairs"], strict=True
    ):
        complete = data.dropna(subset=list(names))
        expected = rw.compare(*(make(roc(complete, name)) for name in names))
        assert (pair.names, row["n"]) == (names, len(complete))
        assert pair.p == pytest.approx(expected.p)
    if len(complete := data.dropna()):
        assert joint.n == len(complete)
    if len(complete) and kind != "table":
        assert joint.p == pytest.approx(rw.compare(*(make(roc(complete, x)) for x in "abc")).p)
    else:
        assert joint.p == min(pair.p_adjusted for pair in joint.pairs)
    assert "all the rows that both kept" in str(joint)


def test_rows_left_out_are_counted_by_class(tmp_path):
    truth = np.r_[np.ones(40), np.zeros(360), np.nan]
    score = np.r_[[np.nan] * 10, np.arange(388.0), np.nan, np.nan, 1]
    curve = rw.roc(truth, score, missing="drop")
    text = "10 of 40 positive (25%) and 2 of 360 negative (0.556%)"
    assert text in curve.notes[0]
    rw.report(curve).save(tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert f"By class, they are {text}" in page
    assert "10/40 (25.0%) and 2/360 (0.6%)" in page
    calls = ["yes", "no", "unsure", None, "no", "yes"]
    options = {"indeterminate": "unsure", "missing": "drop", "counts": [5, 2, 2, 1, 8, 2]}
    table = rw.confusion(["yes"] * 4 + ["no"] * 2, calls, **options)
    assert "3 of 10 positive (30%) and 0 of 10 negative (0%)" in str(table.notes)


@pytest.mark.parametrize(
    "make",
    [
        lambda curve: rw.at_threshold(curve, 0.4),
        lambda curve: rw.partial_auc(curve, specificity=(0.7, 1)),
        *(rw.precision_recall, rw.calibration, rw.smooth, rw.cutpoint, rw.decision_curve),
    ],
)
def test_results_of_a_groups_curve_keep_the_group(make):
    groups = rw.roc_curves("y", "a", by="site", data=DATA).groups
    for label, group in groups.items():
        assert f"a (site: {label})" in make(group.curves["a"]).view().title


def test_grouped_curves_list_their_aucs_and_can_be_studied():
    found = rw.roc_curves("y", ["a", "b"], by="site", data=DATA)
    table = found.to_pandas("estimates").set_index("figure")["value"]
    part = DATA[DATA.site == 1]
    assert table["groups.1.curves.b.auc"] == pytest.approx(rw.auc(part.y, part.b))
    assert table["curves.a.auc"] == pytest.approx(rw.auc(DATA.y, DATA.a))
    study = rw.study(found.groups["1"], threshold=[0.4, 0.4])
    assert study.tables["b"].tp == ((part.b >= 0.4) & (part.y == 1)).sum()


def test_an_estimate_is_as_true_as_its_value():
    assert [bool(rw.Estimate(x)) for x in (0, 0.0, 0.5)] == [False, False, True]


def methods_of(result):
    return " ".join(method.text for method in result.view().methods)


def test_methods_name_the_test_that_gave_p():
    for kind, other, name in [
        ("calibration", DATA, "a paired t test"),
        ("classes", DATA, "a paired t test"),
        ("calibration", cohort(seed=1), "Welch's t test"),
        ("curve", cohort(seed=1), "DeLong's test with Welch's degrees of freedom"),
    ]:
        found = rw.compare(KINDS[kind](DATA, "a"), KINDS[kind](other, "b"))
        assert found.p == pytest.approx(2 * stats.t.sf(abs(found.statistic), found.df))
        assert found.df < np.inf
        assert name in methods_of(found)
        assert "Wald" not in methods_of(found) + str(found)
    tables = rw.compare(*(KINDS["table"](DATA, name) for name in "ab"))
    assert "specificity were assessed by McNemar's" in methods_of(tables)
    assert "Nadeau" in methods_of(rw.compare(*(KINDS["folds"](DATA, "a") for _ in "ab")))
    few = rw.compare(*(roc(DATA[:40], name) for name in "abt"))
    assert "referred to F" in methods_of(few)
    assert "two one-sided" in methods_of(both(DATA, DATA, alternative="equivalence", margin=0.1))
    assert "Welch" in methods_of(rw.roc_curves("y", "a", by="site", data=DATA))
