import numpy as np
import pytest

import rocwise as rw
from rocwise.core.cells import Cells
from rocwise.core.metrics import METRICS
from rocwise.inference.table_intervals import table_pivot
from tests.reference.loading import cases, check, frame

INTERVALS = {"wilson": "wilson", "clopper_pearson": "exact"}
LIMITS = "_lower", "_upper"


def statistics(result, keys):
    found = {}
    for key in keys:
        estimate = getattr(result, key)
        found |= {key: estimate.value, f"{key}_lower": estimate.low, f"{key}_upper": estimate.high}
    return found


def caret_tests(table):
    return {
        "no_information_rate": table.no_information_rate,
        "accuracy_p_value": table.accuracy_p,
        "mcnemar_p_value": table.mcnemar_p,
    }


def of_matrix(counts, **options):
    truth, predicted = np.indices(np.shape(counts)).reshape(2, -1)
    return rw.confusion(truth, predicted, counts=np.ravel(counts), **options)


def agreement(counts, **options):
    return rw.agreement([1, 1, 0, 0], [1, 0, 1, 0], counts=list(counts), **options)


@cases("confusion", "table_summary", "table_indices")
def test_figures_match_caret(case):
    table = rw.two_by_two(
        **case["data"], prevalence=case["inputs"].get("prevalence"), interval="exact"
    )
    found = statistics(table, [*METRICS, "precision", "recall"]) | caret_tests(table)
    caret_has_no_f1 = case["expected"].get("f1") == "nan"
    check(case, found, ["f1"] if caret_has_no_f1 else [])
    assert not caret_has_no_f1 or table.f1.value == 0


@cases("confusion", "proportion_intervals")
def test_intervals_of_proportions(case):
    interval, level = INTERVALS[case["inputs"]["method"]], case["inputs"]["level"]
    check(case, statistics(rw.two_by_two(**case["data"], interval=interval, level=level), METRICS))


@cases("confusion", "ratio_intervals")
def test_log_intervals_of_ratios(case):
    added, level = case["inputs"]["added_to_every_cell"], case["inputs"]["level"]
    table, found = rw.two_by_two(**case["data"], interval="wald", level=level), {}
    for key in ("lr_positive", "lr_negative", "dor"):
        padded = table_pivot(METRICS[key], Cells(table._cells.mass + added), table.options)
        low, high = padded.limits(level)
        found |= {key: padded.value, f"{key}_lower": low, f"{key}_upper": high}
        # The estimate itself is never padded, and its interval reaches it.
        own = getattr(table, key)
        assert (own.low, own.high) == pytest.approx((min(low, own.value), max(high, own.value)))
    check(case, found)


@cases("confusion", "ratio_intervals")
def test_the_conventional_switch_alone_gives_log_intervals(case):
    added, level = case["inputs"]["added_to_every_cell"], case["inputs"]["level"]
    table = rw.two_by_two(**case["data"], conventional=True, level=level)
    keys = "lr_positive", "lr_negative", "dor"
    if not added:
        check(case, statistics(table, keys))
        return
    # Only a ratio of 0 or infinity is padded, and its interval reaches it.
    for key in keys:
        found, low, high = getattr(table, key), *(case["expected"][key + x] for x in LIMITS)
        assert (found.method == "adjusted-log") == (found.value in (0, np.inf))
        if found.method == "adjusted-log":
            expected = min(low, found.value), max(high, found.value)
            assert (found.low, found.high) == pytest.approx(expected)


@cases("confusion", "multiclass_table")
def test_several_classes(case):
    table = of_matrix(case["data"]["table"], interval="exact")
    keys = [key for key, value in case["expected"].items() if isinstance(value, list)]
    each = {key: [getattr(t, key).value for t in table.per_class.values()] for key in keys}
    check(case, statistics(table, ["accuracy", "kappa"]) | caret_tests(table) | each)


@cases("confusion", "kappa")
@pytest.mark.parametrize("options", [{"interval": "wald"}, {"conventional": True}])
def test_kappa_with_its_familiar_interval(case, options):
    weights = case["inputs"]["weights"]
    table = of_matrix(case["data"]["table"], **options)
    kappa = getattr(table, "kappa" if weights == "none" else f"kappa_{weights}")
    limits = {"kappa_lower": kappa.low, "kappa_upper": kappa.high}
    check(case, {"kappa": kappa.value, "se": kappa.se, **limits})


@cases("confusion", "percent_agreement")
def test_percent_agreement(case):
    found = agreement(case["data"].values(), interval=INTERVALS[case["inputs"]["method"]])
    assert found.counts == case["data"]
    check(case, statistics(found, ["ppa", "npa", "overall"]))


@cases("confusion", "average_agreement")
def test_average_agreement(case):
    found = {}
    for interval in ("wilson", "wald"):
        result = agreement(case["data"].values(), interval=interval)
        for key, each in {"apa": result.apa, "ana": result.ana}.items():
            found |= {key: each.value, f"{key}_se": each.se}
            found |= {f"{key}_{interval}_lower": each.low, f"{key}_{interval}_upper": each.high}
    check(case, found)


@cases("confusion", "paired_binary_tests")
def test_paired_tests(case):
    data, found = frame(case["data"]), {}
    a, b = (rw.confusion("y", test, data=data) for test in case["inputs"]["tests"])
    for rate, truth in (("sensitivity", 1), ("specificity", 0)):
        mcnemar, wald = (rw.compare(a, b, metric=rate, method=m) for m in (None, "influence"))
        within = rw.agreement("test_a", "test_b", data=data[data.y == truth], positive=truth)
        first, second = (within.counts[f"only_{x}_positive"] for x in ("comparator", "new"))
        own = {
            "first": getattr(a, rate).value,
            "second": getattr(b, rate).value,
            "difference": mcnemar.difference.value,
            "only_first_right": first,
            "only_second_right": second,
            "chi2": mcnemar.statistic**2,
            "p_value": mcnemar.p,
            "p_value_corrected": within.mcnemar_p,
            "p_value_exact": within.mcnemar_exact_p,
            "difference_lower": wald.difference.low,
            "difference_upper": wald.difference.high,
        }
        found |= {f"{rate}_{key}": value for key, value in own.items()}
    # The corrected statistic is not shown, but its p-value is checked.
    check(case, found)
