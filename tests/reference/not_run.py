"""The reference cases that record another package's habit, and why rocwise does not follow it."""

NOT_RUN = [
    (
        {"quantity": "score_interval", "score": "constant"},
        "the default interval now allows for a score at which most pairs tie",
    ),
    (
        {"quantity": "curve", "thresholds": "midpoint"},
        "thresholds are observed scores, and the same points are checked at those",
    ),
    (
        {"quantity": "hanley_mcneil_counted"},
        "DeLong's variance is the one that is counted from the data",
    ),
    (
        {"quantity": "calibration_line", "interval": "profile"},
        "profile likelihood does not extend to weights and clusters",
    ),
    (
        {"quantity": "calibration_curve", "evaluation": "interpolated"},
        "R interpolates between a few local fits; the fit at every risk is checked",
    ),
    (
        {"quantity": "kaplan_meier_roc"},
        "this estimator's curve need not rise, or stay within 0 and 1",
    ),
    (
        {"quantity": "nearest_neighbour_roc"},
        "this estimator depends on a span, and has no standard error",
    ),
    ({"quantity": "sroc_auc_grid"}, "the area is integrated, not summed over a coarse grid"),
    ({"quantity": "moses_littenberg"}, "the bivariate model has replaced it"),
    ({"quantity": "pooled_dor"}, "the odds ratio is pooled by the bivariate model"),
]

# Values of cases that do run.
NOT_CHECKED = {
    "threshold_midpoint": "thresholds are observed scores",
    "davis_goadrich": "the area is the exact integral, not a sum of trapezoids",
    "sensitivity_chi2_corrected": "its p-value is checked",
    "specificity_chi2_corrected": "its p-value is checked",
}


def reason_not_run(case):
    inputs = case["inputs"].items()
    return next((reason for pattern, reason in NOT_RUN if pattern.items() <= inputs), None)
