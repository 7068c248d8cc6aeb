"""The default intervals against their formulas in the manual, and the conventional ones."""

import numpy as np
import pytest
from scipy import stats
from scipy.integrate import quad
from scipy.special import expit, logit

import rocwise as rw
from tests.reference.loading import frame

CELLS = {cell: frame("sim_meta_zero_cells.csv")[cell] for cell in ("tp", "fn", "fp", "tn")}
AUCS = {"auc": [0.77, 0.80, 0.85, 0.71, 0.74], "se": [0.02, 0.04, 0.02, 0.03, 0.02]}
FOUND, TEXTBOOK = rw.meta_analysis(**CELLS), rw.meta_analysis(**CELLS, conventional=True)


def test_a_rate_and_its_prediction_follow_their_formulas():
    k, mean, variance = FOUND.n_studies, FOUND.logits[0], FOUND.covariance[0, 0]
    t = stats.t.ppf([0.025, 0.975], k - 1) * np.sqrt(k / (k - 1))
    found = FOUND.sensitivity
    assert [found.low, found.high] == pytest.approx(expit(mean + t * np.sqrt(variance)))
    new = np.sqrt(FOUND.between[0, 0] ** 2 + 2 * k * variance**2) + variance
    assert FOUND.heterogeneity["sensitivity"].prediction == pytest.approx(
        expit(mean + t * np.sqrt(new))
    )


def test_the_conventional_area_is_by_the_delta_method_over_all_parameters():
    def logit_area(point):
        first, second, sd, *others = point
        slope = abs(sd) / np.linalg.norm(others)
        return logit(quad(lambda x: expit(first + slope * (logit(x) + second)), 0, 1)[0])

    point = np.r_[TEXTBOOK.logits, TEXTBOOK._fit.root]
    steps = 1e-3 * np.eye(len(point))
    gradient = np.array([logit_area(point + x) - logit_area(point - x) for x in steps]) / 2e-3
    se = np.sqrt(gradient @ TEXTBOOK._fit.covariance @ gradient)
    expected = expit(stats.norm.interval(0.95, logit_area(point), se))
    assert [TEXTBOOK.auc.low, TEXTBOOK.auc.high] == pytest.approx(expected, abs=1e-5)


def test_the_areas_limits_are_its_extremes_over_the_confidence_ellipsoid():
    k, (first, second, shared) = FOUND.n_studies, FOUND._fit.root
    square = second**2 + shared**2
    jacobian = np.eye(3, 5)
    jacobian[2, 2:] = -1 / first, second / square, shared / square
    root = np.linalg.cholesky(jacobian @ FOUND._fit.covariance @ jacobian.T)
    directions = np.random.default_rng(0).normal(size=(3, 3000))
    directions *= stats.t.ppf(0.975, k - 1) * np.sqrt(k / (k - 1)) / np.hypot.reduce(directions)
    radii = np.linspace(0.7, 1, 4)[:, None, None]
    a, b, shape = np.hstack(radii * root @ directions) + np.c_[[*FOUND.logits, FOUND.hsroc.shape]]
    along = logit((np.arange(500) + 0.5) / 500)[:, None]
    areas = expit(a + np.exp(-shape) * (along + b)).mean(axis=0)
    assert [FOUND.auc.low, FOUND.auc.high] == pytest.approx([areas.min(), areas.max()], abs=5e-4)


def test_each_construction_has_its_own_name():
    names = [[x.method for x in (r.sensitivity, r.dor, r.auc)] for r in (FOUND, TEXTBOOK)]
    assert names == [["logit-t", "log-t", "ellipsoid"], ["logit", "log", "logit"]]
    areas = [rw.pooled_auc(**AUCS, interval=x).auc.method for x in ("t", "hartung-knapp", "wald")]
    assert areas == ["modified-hartung-knapp", "hartung-knapp", "logit"]


def test_the_conventional_funnel_is_deeks_alone():
    funnel, deeks = TEXTBOOK.funnel, FOUND.funnel.deeks
    assert (funnel.intercept, funnel.slope.value, funnel.p) == (*deeks[:2], deeks.p)
    assert "binomial" not in repr(funnel) + funnel.view().summary
    assert len(funnel.charts()["funnel"]().marks) == 2


@pytest.mark.parametrize(
    ("function", "given"),
    [(rw.meta_analysis, CELLS | {"covariate": np.arange(14) % 2}), (rw.pooled_auc, AUCS)],
)
def test_the_switch_leaves_only_published_methods(function, given):
    own, textbook = function(**given), function(**given, conventional=True)
    assert own._conventional().to_dict() == textbook.to_dict()
    assert own._main_estimates() != textbook._main_estimates()
    texts = [" ".join(x.text for x in each.view().methods) for each in (own, textbook)]
    assert ["rocwise" in text for text in texts] == [True, False]
    with pytest.raises(rw.InputError, match="rocwise's own method"):
        function(**given, conventional=True, interval="t")


def test_the_command_takes_the_switch(cli, tmp_path):
    frame("sim_meta_zero_cells.csv").to_csv(file := tmp_path / "studies.csv")
    shown = cli("meta", file, "--conventional", "--json").json
    assert shown["auc"] == pytest.approx(TEXTBOOK.to_dict()["auc"])
