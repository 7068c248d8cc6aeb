import numpy as np
import pytest

import rocwise as rw
from rocwise.inference.auc_interval import auc_scale
from rocwise.methods.curves.mann_whitney import mann_whitney
from tests.reference.loading import cases, check, frame


def curve_of(case, **options):
    given = case["inputs"]
    shared = {key: given[key] for key in ("positive", "direction", "level") if key in given}
    data = frame(case["data"])
    return rw.roc(given["truth"], given["score"], data=data, missing="drop", **shared, **options)


@cases("curve", "curve")
def test_points(case):
    curve = curve_of(case)
    nobody = np.inf if curve.direction == "higher" else -np.inf
    check(
        case,
        {
            "threshold": curve.thresholds.astype(float).filled(nobody),
            "fpr": curve.fpr,
            "tpr": curve.tpr,
        },
    )


@cases("curve", "auc")
def test_areas_and_familiar_intervals(case):
    curve = curve_of(case)
    wald, logit, hanley = (
        curve_of(case, interval=name).auc for name in ("delong", "logit", "hanley-mcneil")
    )
    found = {
        "n_positive": curve.n_positive,
        "n_negative": curve.n_negative,
        "auc": curve.auc.value,
        "gini": curve.gini.value,
        "delong_variance": curve.auc.se**2,
        "delong_se": curve.auc.se,
        "wald_lower": wald.low,
        "wald_upper": wald.high,
        "logit_lower": logit.low,
        "logit_upper": logit.high,
        "hanley_mcneil_se": hanley.se,
    }
    check(case, found)


@cases("interval", "score_interval")
def test_score_interval(case):
    curve = curve_of(case)
    auc = curve.auc
    k = auc_scale(auc.value, auc.se**2, curve.n_positive, curve.n_negative)
    check(case, {"lower": auc.low, "upper": auc.high, "k": k})


@cases("curve", "rank_tests")
def test_rank_tests(case):
    curve, expected = curve_of(case), case["expected"]
    tally = curve.sample.tally
    found = {
        "u": curve.auc.value * curve.n_positive * curve.n_negative,
        "p_value": mann_whitney(tally, "two-sided", exact=False),
        "p_value_no_continuity": mann_whitney(tally, "two-sided", exact=False, continuity=False),
        "p_value_greater": mann_whitney(tally, "greater", exact=False),
        "p_value_exact": curve.mann_whitney_p,
        "ks": curve.ks,
    }
    check(case, found)
    default = expected.get("p_value_exact", expected["p_value"])
    assert curve.mann_whitney_p == pytest.approx(default, abs=1e-9)


@cases("curve", "partial_auc")
def test_partial_areas(case):
    found = rw.partial_auc(curve_of(case), **{case["inputs"]["over"]: case["inputs"]["range"]})
    check(case, {"raw": found.area.value, "standardised": found.standardized.value})


@cases("curve", "interpolate")
def test_operating_points(case):
    curve, given = curve_of(case), case["inputs"]
    points = [rw.operating_point(curve, **{given["given"]: at}) for at in given["at"]]
    rates = ("sensitivity", "specificity")
    check(case, {rate: [getattr(point, rate).value for point in points] for rate in rates})


@cases("curve", "weighted_auc")
def test_counts_and_weights(case):
    column = case["inputs"]["weight"]
    auc = curve_of(case, **{f"{column}s": column}).auc
    check(case, {"auc": auc.value, "delong_variance": np.square(auc.se)})


@cases("curve", "bootstrap_interval")
def test_bootstrap_intervals(case):
    given = case["inputs"]
    options, curve = {"stratified": given["stratified"]}, curve_of(case, conventional=True)
    if given["of"] == "auc":
        found = curve_of(case, interval="bootstrap", **options).auc
    elif given["of"] == "raw_partial_auc":
        found = rw.partial_auc(curve, specificity=given["range"], **options).area
    else:
        point = rw.operating_point(curve, specificity=given["specificity"], **options)
        found = point.sensitivity
    check(case, {"lower": found.low, "upper": found.high})
