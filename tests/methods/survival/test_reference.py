"""Values from survival, timeROC, riskRegression and risksetROC, by `conventional` alone."""

import numpy as np

import rocwise as rw
from tests.reference.loading import cases, check, frame


def analyse(function, case, score="score", **options):
    inputs = case["inputs"]
    data = frame(case["data"])
    competing = data[inputs["status"]].nunique() > 2
    options |= {"cause" if competing else "positive": inputs["event"]}
    if function is not rw.time_brier:
        options["direction"] = inputs["direction"]
    options |= {key: inputs[key] for key in ("tau", "controls") if key in inputs}
    columns = inputs["time"], inputs["status"], inputs[score]
    return function(*columns, data=data, conventional=True, **options)


def next_score(case, cutoff):
    scores = frame(case["data"])[case["inputs"]["score"]]
    return scores[scores > cutoff].min()


@cases("survival", "harrell_c", "uno_c")
def test_concordance(case):
    found = analyse(rw.concordance, case, method=case["inputs"]["quantity"][:-2])
    c = found.c
    check(case, {"c": c.value, "se": c.se, "se_fixed_weights": c.se, **found.pairs})


@cases("survival", "harrell_c_difference", "uno_c_difference")
def test_difference_of_concordances(case):
    method = case["inputs"]["quantity"].split("_")[0]
    a, b = (analyse(rw.concordance, case, key, method=method) for key in ("score", "other_score"))
    found = rw.compare(a, b)
    statistics = {"c": a.c.value, "other_c": b.c.value, "z": found.statistic, "p": found.p}
    difference = {"difference": found.difference.value, "se": found.difference.se}
    check(case, {**statistics, **difference, "covariance": found._contrast.covariance[0, 1]})


@cases("survival", "cumulative_auc", "cumulative_auc_se")
def test_cumulative_auc(case):
    found = analyse(rw.time_roc, case, horizon=case["inputs"]["times"])
    curves = found.curves.values()
    check(
        case,
        {
            "auc": [auc.value for auc in found.auc],
            "se": [auc.se for auc in found.auc],
            "cases": [curve.n_cases for curve in curves],
            "event_free": [curve._scored().event_free.sum() for curve in curves],
        },
    )


@cases("survival", "cumulative_auc_difference")
def test_difference_of_cumulative_aucs(case):
    times = case["inputs"]["times"]
    found = rw.compare(
        *(analyse(rw.time_roc, case, key, horizon=times) for key in ("score", "other_score"))
    )
    each = [comparison.difference for comparison in (found, *found.also.values())]
    check(case, {"difference": [x.value for x in each], "se": [x.se for x in each]})


@cases("survival", "cutoff", "cutoff_se")
def test_table_at_a_threshold(case):
    threshold, found = next_score(case, case["inputs"]["cutoff"]), {}
    competing = "competing" in case["data"]
    for controls in ("event_free", "non_cases") if competing else (None,):
        curves = analyse(rw.time_roc, case, horizon=case["inputs"]["times"], controls=controls)
        tables = [rw.at_threshold(curve, threshold) for curve in curves.curves.values()]
        for metric in ("sensitivity", "ppv", "specificity", "npv"):
            key = (
                f"{metric}_{controls}" if controls and metric in ("specificity", "npv") else metric
            )
            found[key] = [getattr(table, metric).value for table in tables]
            found[f"{key}_se"] = [getattr(table, metric).se for table in tables]
        check(case, found, unchecked=[key for key in case["expected"] if "non_cases" in key])
    check(case, found)


@cases("survival", "brier", "brier_se")
def test_brier_score(case):
    found = [analyse(rw.time_brier, case, horizon=time) for time in case["inputs"]["times"]]
    check(
        case,
        {
            "brier": [each.brier.value for each in found],
            "se": [each.brier.se for each in found],
            "null_brier": [each.null_brier for each in found],
            "scaled_brier": [each.scaled_brier.value for each in found],
        },
    )


@cases("survival", "incident_roc_cox")
def test_incident_curve(case):
    found = analyse(rw.incident_roc, case, horizon=case["inputs"]["horizon"], method="cox")
    points = [np.sum(found.thresholds[1:] > cutoff) for cutoff in case["inputs"]["cutoffs"]]
    rates = {"sensitivity": found.tpr[points], "specificity": 1 - found.fpr[points]}
    check(case, {"cox_coefficient": found.coefficient, "auc": found.auc.value, **rates})


@cases("survival", "incident_auc_cox", "incident_auc_ranks")
def test_incident_auc_over_time(case):
    found = analyse(rw.incident_roc, case, method=case["inputs"]["quantity"].split("_")[-1])
    over_time = {"event_times": found.times, "auc": found.aucs}
    check(case, {"concordance": found.concordance.value, **over_time})
