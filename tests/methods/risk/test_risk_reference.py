import numpy as np

import rocwise as rw
from tests.reference.loading import cases, check, frame


def curve_of(case, column="risk"):
    given = case["inputs"]
    data = frame(case["data"])
    return rw.roc(given["truth"], given[column], data=data, positive=given["positive"])


def values(result, *keys):
    return {key: float(getattr(result, key)) for key in keys}


@cases("risk", "discrimination")
def test_discrimination(case):
    curve = curve_of(case)
    partial = rw.partial_auc(curve, sensitivity=case["inputs"]["sensitivity_range"])
    found = values(rw.precision_recall(curve), "average_precision") | values(curve, "auc")
    check(case, found | {"raw_partial_auc": partial.area.value}, ["pr_area_davis_goadrich"])


@cases("risk", "overall")
def test_overall_measures(case):
    found = rw.calibration(curve_of(case))
    total = found.log_loss.value * (found.curve.n_positive + found.curve.n_negative)
    renamed = {
        "log_likelihood": -total,
        "log_loss_sum": total,
        "log_loss_mean": found.log_loss.value,
        "mape": found.mean_absolute_error.value,
    }
    check(case, values(found, *case["expected"].keys() - renamed.keys()) | renamed)


@cases("risk", "calibration_line")
def test_intercept_and_slope(case):
    found = rw.calibration(curve_of(case), conventional=True, level=case["inputs"]["level"])
    parts = {"": "value", "_se": "se", "_lower": "low", "_upper": "high"}
    keys = ("intercept", "slope", "joint_intercept")
    check(case, {k + end: getattr(getattr(found, k), x) for k in keys for end, x in parts.items()})


@cases("risk", "calibration_curve")
def test_smoothed_curve(case):
    given = case["inputs"]
    found = rw.calibration(curve_of(case), span=given["span"], degree=given["degree"])
    check(case, values(found, *case["expected"]))
    if (given["span"], given["degree"]) == (0.75, 2):
        textbook = rw.calibration(curve_of(case), conventional=True)
        check(case, values(textbook, *case["expected"]))


@cases("risk", "ece")
def test_expected_calibration_error(case):
    curve, bins = curve_of(case), case["inputs"]["bins"]
    kinds = {"ece_quantile_bins": "quantile", "ece_equal_width_bins": "width"}
    check(
        case, {k: rw.calibration(curve, bins=bins, binning=x).ece.value for k, x in kinds.items()}
    )


@cases("risk", "at_threshold")
def test_decisions_at_one_threshold(case):
    given, curve = case["inputs"], curve_of(case)
    costs = {"cost_fn": given["cost_false_negative"], "cost_fp": given["cost_false_positive"]}
    table = rw.at_threshold(curve, given["threshold"])
    benefit = rw.decision_curve(curve, thresholds=given["threshold"])
    best = rw.cutpoint(curve, "cost", **costs)

    def cost(table):
        total = costs["cost_fn"] * table.fn + costs["cost_fp"] * table.fp
        return total / (curve.n_positive + curve.n_negative)

    utility = {
        "net_benefit": benefit.net_benefit[0],
        "standardised_net_benefit": benefit.standardized[0],
        "expected_cost_at_threshold": cost(table),
        "expected_cost_minimum": cost(best.table),
        "expected_cost_minimum_threshold": np.min(best.optima),
    }
    check(case, values(table, *case["expected"].keys() - utility.keys()) | utility)


@cases("risk", "decision_curve")
def test_decision_curves(case):
    found = rw.decision_curve(curve_of(case), thresholds=case["inputs"]["thresholds"])
    arrays = {
        "net_benefit": found.net_benefit,
        "net_benefit_treat_all": found.treat_all,
        "net_interventions_avoided": found.interventions_avoided,
    }
    check(case, arrays)


@cases("risk", "reclassification")
def test_reclassification(case):
    old, new = curve_of(case, "old_risk"), curve_of(case, "new_risk")
    found = rw.reclassification(old, new, categories=case["inputs"].get("category_limits"))
    keys = ("nri", "nri_events", "nri_nonevents", "idi")
    check(case, values(found, *keys) | {f"{key}_se": getattr(found, key).se for key in keys})
