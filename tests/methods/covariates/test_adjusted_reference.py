import rocwise as rw
from tests.reference.loading import cases, check, frame

SHARED = ("positive", "direction", "covariates", "residuals", "at", "level", "resamples")


def adjusted(case, **more):
    given = case["inputs"]
    options = {key: given[key] for key in SHARED if key in given}
    if "max_fpr" in given:
        options["specificity"] = (1 - given["max_fpr"], 1)
    return rw.adjusted(given["truth"], given["score"], data=frame(case["data"]), **options, **more)


def statistics(curve, case):
    return {
        "auc": curve.auc.value,
        "partial_auc": curve.partial_auc and curve.partial_auc.value,
        "sensitivity": curve.tpr_at(case["inputs"].get("fpr", [])),
    }


@cases("adjusted", "aroc")
def test_regression_matches_rocnreg(case):
    found = adjusted(case)
    check(case, statistics(found, case) | {"sigma": found.sigma})


@cases("adjusted", "aroc_bootstrap")
def test_the_conventional_bootstrap_matches_rocnreg(case):
    auc = adjusted(case, conventional=True).auc
    check(case, {"lower": auc.low, "upper": auc.high})


@cases("adjusted", "aroc_stratified")
def test_strata_match_placement_values(case):
    found = adjusted(case)
    assert list(found.strata) == case["inputs"]["strata"]
    more = {
        "stratum_auc": [curve.auc.value for curve in found.strata.values()],
        "unadjusted_auc": found.unadjusted.value,
    }
    check(case, statistics(found, case) | more)


@cases("adjusted", "covariate_specific")
def test_curves_at_stated_covariates_match_rocnreg(case):
    each = [statistics(curve, case) for curve in adjusted(case).specific]
    check(case, {key: [found[key] for found in each] for key in case["expected"]})
