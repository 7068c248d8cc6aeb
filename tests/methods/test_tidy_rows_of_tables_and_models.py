"""The tidy frames of tables, cut-offs, folds, screens, and adjusted and fitted curves."""

import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

import rocwise as rw
from tests.examples.collection import results

KEY = ["result", "group", "figure"]
TRUTH, GROUP = np.arange(90) % 3 == 0, np.arange(90) % 2
SCORES = np.random.default_rng(0).normal(TRUTH[:, None], size=(90, 12))
SCORE = SCORES[:, 0]


def tidy(result):
    rows = result.to_pandas("tidy").set_index(KEY).sort_index()
    assert rows.index.is_unique
    return rows


@pytest.mark.parametrize(
    "family", ["tables", "cutoffs", "folds", "screening", "covariates", "fitted"]
)
def test_every_result_has_rows_and_no_key_twice(family):
    for result in results(family):
        assert len(tidy(result)), type(result)


def test_accuracy_has_its_p_unless_it_is_for_a_stated_prevalence():
    cells = {"tp": 20, "fn": 5, "fp": 8, "tn": 27}
    p = stats.binomtest(47, 60, 35 / 60, alternative="greater").pvalue
    assert tidy(rw.two_by_two(**cells)).p["test", "", "accuracy"] == pytest.approx(p)
    assert np.isnan(tidy(rw.two_by_two(**cells, prevalence=0.1)).p["test", "", "accuracy"])


def test_classes_ranges_and_indeterminate_cases_are_groups():
    matrix = tidy(rw.confusion(list("aabbcc"), list("abbbcc")))
    assert matrix.value["test", "a", "sensitivity"] == 0.5
    assert matrix.p["test", "", "accuracy"] == pytest.approx(stats.binom.sf(4, 6, 1 / 3))
    calls = [1, 1, 1, 0, 0], ["pos", "equivocal", "neg", "neg", "neg"]
    for result, key in (
        (rw.confusion(*calls), "sensitivity"),
        (rw.agreement(*calls, name="test"), "ppa"),
    ):
        found = [tidy(result).value["test", x, key] for x in ("worst case", "", "best case")]
        assert found == pytest.approx([1 / 3, 1 / 2, 2 / 3])
    ratios = tidy(rw.likelihood_ratios(rw.roc(TRUTH, SCORE, name="s"), [1]))
    ratio = np.mean(SCORE[TRUTH] >= 1) / np.mean(SCORE[~TRUTH] >= 1)
    assert ratios.value["s", ">= 1", "ratio"] == pytest.approx(ratio)


def test_cut_offs_have_their_apparent_and_corrected_rates():
    curve = rw.roc(TRUTH, SCORE, name="s")
    for prefix, threshold, result in (
        ("", "threshold", rw.cutpoint(curve, resamples=50)),
        ("rule_in.", "rule_in", rw.grey_zone(curve, resamples=50)),
    ):
        values = tidy(result).value["s", ""]
        apparent = np.mean(SCORE[TRUTH] >= values[threshold])
        assert values[f"{prefix}sensitivity"] == pytest.approx(apparent)
        assert 0 < values[f"{prefix}corrected.sensitivity"] < 1


def test_folds_and_strata_are_groups():
    auc = pytest.approx(roc_auc_score(TRUTH[GROUP == 1], SCORE[GROUP == 1]))
    folds = rw.cross_validated(TRUTH, SCORE, fold=GROUP, name="s")
    assert tidy(folds).value["s", "fold 1", "auc"] == auc
    assert tidy(folds.mean_curve(at=[1, 1])).value["s", "fpr 1", "tpr"] == 1
    assert tidy(rw.adjusted(TRUTH, SCORE, covariates=GROUP, name="s")).value["s", "1", "auc"] == auc


def test_a_screen_has_every_feature_with_its_p_even_where_names_recur():
    rows = tidy(rw.screen(TRUTH, SCORES, names=[*"abcdefghij", "k", "k"], test="normal"))
    for name, score in zip([*"abcdefghij", "k (10)", "k (11)"], SCORES.T, strict=True):
        p = stats.mannwhitneyu(score[TRUTH], score[~TRUTH], method="asymptotic").pvalue
        found = rows.loc[name, "", "auc"]
        assert (found.value, found.p) == pytest.approx((roc_auc_score(TRUTH, score), p))
