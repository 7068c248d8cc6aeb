"""Cut-offs and the model come from the derivation cohort, and from nothing else."""

import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score, roc_curve

import rocwise as rw
from tests.methods.studies.liver import CLASSES, MARKERS, patients

DATA = patients()
SPLIT = {"cohort": "site", "derivation": "Leeds"}


def study(data=DATA, design=(), **options):
    directions = list(MARKERS.values())
    curves = rw.roc_curves(
        "group", [*MARKERS], data=data, direction=directions, **CLASSES, **dict(design)
    )
    return rw.study(curves, data=data, resamples=40, **options)


def rows_of(site, *columns):
    rows = DATA[DATA.site == site].dropna(subset=["group", *columns])
    return rows, (rows.group == "HCV").to_numpy()


def cells(table):
    return table.tp, table.fn, table.fp, table.tn


def counted(ill, called):
    return tuple(np.sum((ill == y) & (called == x)) for y in (1, 0) for x in (1, 0))


@pytest.fixture(scope="module")
def found():
    return study(**SPLIT, combine=True, describe=["age", "sex"], by="sex")


@pytest.mark.parametrize("name", MARKERS)
def test_a_cut_off_is_the_best_in_derivation_and_is_frozen_for_validation(found, name):
    sign = 1 if MARKERS[name] == "higher" else -1
    rows, ill = rows_of("Leeds", name)
    values = sign * rows[name].to_numpy()
    youden = {x: np.mean(values[ill] >= x) - np.mean(values[~ill] >= x) for x in values}
    best = sign * found.cutpoints[name].threshold.value
    assert youden[best] == pytest.approx(max(youden.values()))
    rows, ill = rows_of("York", name)
    york = found.validation["York"]
    assert cells(york.tables[name]) == counted(ill, sign * rows[name].to_numpy() >= best)
    assert york.roc.curves[name].auc.value == pytest.approx(roc_auc_score(ill, sign * rows[name]))
    assert (york.thresholds[name], york.cutpoints) == (sign * best, {})
    men = (rows.sex == "male").to_numpy()
    expected = counted(ill[men], sign * rows[name].to_numpy()[men] >= best)
    assert cells(york.subgroups[name]["male"]) == expected


def test_the_model_is_fitted_in_derivation_and_is_frozen_for_validation(found):
    rows, ill = rows_of("Leeds", *MARKERS)
    fit = LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-12).fit(
        rows[[*MARKERS]], ill
    )
    slopes = [found.combination.coefficients[name].value for name in MARKERS]
    assert slopes == pytest.approx(fit.coef_[0], rel=1e-6)
    rows, ill = rows_of("York", *MARKERS)
    risks, york = fit.predict_proba(rows[[*MARKERS]])[:, 1], found.validation["York"]
    assert cells(york.tables["Combined"]) == counted(
        ill, risks >= found.tables["Combined"].threshold
    )
    assert york.calibrations["Combined"].brier.value == pytest.approx(np.mean((ill - risks) ** 2))
    gain = roc_auc_score(ill, risks) - roc_auc_score(ill, rows.ast)
    assert york.to_dict()["against"]["ast"]["difference"]["value"] == pytest.approx(gain)


def test_nothing_in_validation_can_move_what_derivation_found(found):
    york, other = DATA.site == "York", patients(seed=1)
    changed = DATA.copy()
    changed.loc[york, ["group", *MARKERS]] = other.loc[york, ["group", *MARKERS]]
    again = study(changed, **SPLIT, combine=True, describe=["age", "sex"], by="sex").to_dict()
    content = found.to_dict()
    assert again["validation"] != content["validation"]
    assert (content["cohort"], content["validation"]["York"]["cohort"]) == ("Leeds", "York")
    for key in ("curves", "cutpoints", "tables", "combination", "description", "subgroups"):
        assert again[key] == content[key], key


def test_the_model_is_never_tested_against_its_markers_on_its_own_rows(found):
    for each in (found, study(combine=True)):
        assert list(each.roc.comparison.figures) == list(MARKERS)
        assert "against" not in each.to_dict()
        assert "Combined" not in each.cutpoints  # its correction would leave out the fitting


def test_the_models_rates_are_corrected_for_both_its_fit_and_its_cut_off():
    """Against the same bootstrap, written out. Each has a Monte Carlo error of about 0.003."""
    random, names = np.random.default_rng(0), list("abcde")
    ill = np.arange(120) < 45
    markers = random.normal(0.3 * ill[:, None], size=(120, 5))

    def rates(risks, ill, cut):
        return np.array([np.mean(risks[ill] >= cut), np.mean(risks[~ill] < cut)])

    def fall(rows):
        fit = LogisticRegression(C=np.inf, solver="newton-cholesky").fit(markers[rows], ill[rows])
        risks = fit.decision_function(markers)
        fpr, tpr, cuts = roc_curve(ill[rows], risks[rows])
        cut = cuts[np.argmax(tpr - fpr)]
        return rates(risks[rows], ill[rows], cut) - rates(risks, ill, cut)

    optimism = np.mean([fall(random.integers(0, 120, 120)) for _ in range(300)], axis=0)
    curves = rw.roc_curves(ill, dict(zip(names, markers.T, strict=True)))
    found = rw.study(curves, threshold=[0] * 5, combine=True, resamples=500)
    table, row = found.tables["Combined"], found.to_pandas().iloc[-1]
    falls = table.sensitivity.value - row.sensitivity, table.specificity.value - row.specificity
    assert falls == pytest.approx(optimism, abs=0.01)
    assert min(optimism) > 0.025


@pytest.mark.parametrize("design", ["weights", "counts", "cluster"])
def test_the_design_reaches_the_model_and_table_1(design):
    data = DATA.assign(counts=DATA.age % 3 + 1, weights=DATA.weight, cluster=DATA.index // 2)
    data.loc[[0, 1], "ast"] = np.nan  # so that the first marker's rows are not all the rows
    found = study(data, {design: design}, **SPLIT, combine=True, describe="age")
    leeds = {"data": data[data.site == "Leeds"], design: design, **CLASSES}
    model = rw.combine("group", [*MARKERS], **leeds)
    for name in MARKERS:
        own, expected = found.combination.odds_ratios[name], model.odds_ratios[name]
        assert (own.value, own.low) == pytest.approx((expected.value, expected.low))
    assert found.description.p["age"] == pytest.approx(
        rw.describe("group", "age", **leeds).p["age"]
    )


def test_a_validation_cohort_may_hold_one_class():
    data = DATA.assign(site=DATA.site.where((DATA.site != "York") | (DATA.group == "HCV"), "Leeds"))
    found = study(data, **SPLIT, combine=True, describe="age")
    table = found.validation["York"].tables["ast"]
    assert (table.tp + table.fn, table.fp + table.tn) == (np.sum(data.site == "York"), 0)
    assert "no cut-off was chosen" in repr(rw.report(found).document).lower()


def test_several_labels_may_make_the_derivation_cohort():
    found = study(cohort=np.arange(240) % 4, derivation=[0, 2])
    assert list(found.validation) == ["1", "3"]
    assert found.tables["ast"].tp + found.tables["ast"].fn == np.sum(DATA.group[::2] == "HCV")


def test_a_comparison_keeps_its_hypothesis_in_each_cohort():
    hypothesis = {"alternative": "non-inferiority", "margin": 0.1}
    curves = rw.roc_curves("group", ["ast", "ratio"], data=DATA, **CLASSES, **hypothesis)
    found = rw.study(curves, data=DATA, threshold=[35, 1], **SPLIT).validation["York"]
    york = DATA[DATA.site == "York"]
    alone = rw.roc_curves("group", ["ast", "ratio"], data=york, **CLASSES, **hypothesis)
    assert found.roc.comparison.p == pytest.approx(alone.comparison.p)


def test_conventional_reaches_every_interval():
    found = study(design={"conventional": True}, **SPLIT, combine=True)
    york = found.validation["York"]
    assert found.combination.options.conventional
    for each in (found, york):
        assert {curve.auc.method for curve in each.roc.curves.values()} == {"delong"}
        assert {table.lr_positive.method for table in each.tables.values()} == {"log"}
    assert york.to_dict()["combined"]["Combined"]["auc"]["method"] == "delong"
    assert "Conventional intervals" not in [x.title for x in rw.report(found).document.sections]


def test_clusters_in_both_cohorts_are_noted():
    def codes(cluster):
        return {x.code for x in study(design={"cluster": cluster}, **SPLIT).notes}

    assert "shared-clusters" in codes(np.arange(240) // 5)
    assert "shared-clusters" not in codes(np.arange(240) // 5 * 2 + (np.arange(240) % 5 < 3))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cohort": "site"}, "Give both"),
        ({"derivation": "Leeds"}, "Give both"),
        ({"cohort": "site", "derivation": "Hull"}, "'Leeds' and 'York'"),
        ({"cohort": "site", "derivation": ["Leeds", "York"]}, "none for validation"),
        ({"cohort": "group", "derivation": "HCV"}, "at most one class"),
        ({"cohort": [1, 2], "derivation": 1}, "has 2 rows"),
        ({"cohort": DATA.site[::-1], "derivation": "Leeds"}, "another index"),
        ({"log": "ast"}, "unless the markers are combined"),
        ({"combine": True, "log": "age"}, "cannot apply to 'age'"),
        ({"mean": "age"}, "cannot apply to 'age'"),
        ({"label": {"ast": "ratio"}}, "share a name"),
        ({"label": {"alt": "ALT"}}, "cannot apply to 'alt'"),
        ({"unit": "U/L"}, "takes a mapping"),
        ({"also": "f3"}, "'f_half'"),
        ({"decimals": 0, "fractions": True}, "from 1 to 6"),
        ({"margin": 0.1}, "cannot apply"),
        ({"indeterminate": "invalid"}, "cannot apply"),
    ],
)
def test_what_cannot_apply_is_refused(options, message):
    with pytest.raises(rw.InputError, match=message):
        study(**options)


def test_curves_of_other_subjects_cannot_be_combined():
    curves = [rw.roc("group", x, data=patients(seed=k), **CLASSES) for k, x in enumerate(MARKERS)]
    with pytest.raises(rw.InputError, match="same subjects"):
        rw.study(*curves, combine=True)
    assert not rw.study(*curves, label={"ast": "AST"}, resamples=20).roc.comparison.paired


@pytest.mark.parametrize("conventional", [False, True])
def test_the_models_corrected_rates_have_wilsons_intervals_widened_by_the_correction(conventional):
    found = study(design={"conventional": conventional}, combine=True)
    table, row = found.tables["Combined"], found.to_pandas().iloc[-1]
    for rate, n in (("sensitivity", table.tp + table.fn), ("specificity", table.tn + table.fp)):
        p, z = row[rate], stats.norm.isf(0.025)
        optimism = getattr(table, rate).value - p
        size = n if conventional else p * (1 - p) / (p * (1 - p) / n + optimism**2)
        limits = sorted(np.roots([size + z**2, -2 * size * p - z**2, size * p**2]))
        assert optimism > 0
        assert [row[f"{rate}_low"], row[f"{rate}_high"]] == pytest.approx(limits)


def test_a_value_seen_only_in_validation_does_not_decide_whether_a_cut_off_is_chosen():
    def cutoff(in_york):
        grade = np.where(DATA.site == "York", in_york, DATA.ast < 30)
        curve = rw.roc("group", "grade", data=DATA.assign(grade=grade), **CLASSES)
        return rw.study(curve, cohort=DATA.site, derivation="Leeds").tables["grade"].threshold

    assert cutoff(1) == cutoff(2) == 1


@pytest.mark.parametrize(
    ("ids", "codes"),
    [
        (np.arange(240), set()),
        (DATA.groupby(DATA.site.fillna("")).cumcount(), {"shared-ids"}),
        (np.r_[0, np.arange(239)], {"repeated-ids"}),
        (np.arange(240) // 5, {"repeated-ids", "shared-ids"}),
    ],
)
def test_an_identifier_in_both_cohorts_is_told_from_one_that_recurs_in_a_cohort(ids, codes):
    found = study(DATA.assign(patient=ids), **SPLIT)
    assert {x.code for x in found.notes if x.code.endswith("-ids")} == codes
    text = repr(rw.report(found).document)
    assert ("Dependent cohorts" in text) == ("shared-ids" in codes)
    assert ("had no part in them" in text) != ("shared-ids" in codes)
