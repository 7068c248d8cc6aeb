import pytest
from scipy import stats

import rocwise as rw
from tests.reference.loading import cases, check, frame


def curves_of(case, **options):
    given, data = case["inputs"], frame(case["data"])
    options |= {key: given[key] for key in ("positive", "level", "cluster") if key in given}
    if "group" in given:
        parts = [data[data[given["group"]] == group] for group in given["groups"]]
        return [rw.roc(given["truth"], given["score"], data=part, **options) for part in parts]
    return [
        rw.roc(given["truth"], score, data=data, direction=direction, missing="drop", **options)
        for score, direction in zip(given["scores"], given["directions"], strict=True)
    ]


def compare(case, *results, **options):
    return rw.compare(
        *results, **options, **({"paired": False} if "group" in case["inputs"] else {})
    )


@cases("compare", "delong_paired", "clustered")
def test_paired(case):
    curves = curves_of(case, interval="delong")
    found = rw.compare(*curves)
    first, second = found.figures.values()
    assert found.paired
    statistics = {
        "n": found.n,
        "auc_first": first.value,
        "auc_second": second.value,
        "auc_first_lower": first.low,
        "auc_first_upper": first.high,
        "difference": found.difference.value,
        "variance_first": first.se**2,
        "variance_second": second.se**2,
        "covariance": (first.se**2 + second.se**2 - found.difference.se**2) / 2,
        "se": found.difference.se,
        "z": found.statistic,
        "p_value": found.p,
        "p_value_greater": rw.compare(*curves, alternative="greater").p,
        "p_value_less": rw.compare(*curves, alternative="less").p,
        "difference_lower": found.difference.low,
        "difference_upper": found.difference.high,
    }
    check(case, statistics)


@cases("compare", "delong_unpaired")
def test_unpaired(case):
    curves = curves_of(case)
    found = compare(case, *curves)
    difference, reach = found.difference, stats.norm.ppf(0.975) * found.difference.se
    statistics = {
        "auc_first": curves[0].auc.value,
        "auc_second": curves[1].auc.value,
        "difference": difference.value,
        "se": difference.se,
        "statistic": found.statistic,
        "df": found.df,
        "p_value_t": found.p,
        "p_value_t_greater": compare(case, *curves, alternative="greater").p,
        "p_value_normal": 2 * stats.norm.sf(abs(found.statistic)),
        "difference_t_lower": difference.low,
        "difference_t_upper": difference.high,
        "difference_normal_lower": difference.value - reach,
        "difference_normal_upper": difference.value + reach,
    }
    check(case, statistics)


@cases("compare", "bootstrap_partial_test")
@pytest.mark.parametrize("metric", ["area", "standardized"])
def test_bootstrap_of_partial_areas(case, metric):
    areas = [rw.partial_auc(c, specificity=case["inputs"]["range"]) for c in curves_of(case)]
    found = rw.compare(*areas, method="bootstrap", metric=metric)
    check(case, {"z": found.statistic, "p_value": found.p})


@cases("compare", "venkatraman_paired", "venkatraman_unpaired")
def test_whole_curves(case):
    resamples = case["inputs"].get("replicates", 20)
    found = compare(case, *curves_of(case), method="venkatraman", resamples=resamples)
    check(case, {"statistic": found.statistic, "p_value": found.p})
