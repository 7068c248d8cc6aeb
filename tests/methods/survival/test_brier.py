import numpy as np
import pytest
from scipy import special, stats

import rocwise as rw
from tests.methods.survival.cohorts import as_risk, cohort


@pytest.mark.parametrize(("factor", "remedy"), [(100, "Divide percentages"), (-1, "from 0 to 1")])
def test_scores_that_are_no_risks_raise(factor, remedy):
    data = as_risk(**cohort())
    with pytest.raises(rw.InputError, match=remedy):
        rw.time_brier(**(data | {"score": factor * data["score"]}), horizon=3)


def test_the_observed_risk_for_everybody_scales_to_zero():
    data = cohort(competing=True) | {"cause": 1}
    risk = rw.time_brier(**as_risk(**data), horizon=3, censoring="marginal").risk.value
    found = rw.time_brier(**(data | {"score": np.full(36, risk)}), horizon=3)
    assert found.brier.value == pytest.approx(found.null_brier)
    assert found.scaled_brier.value == pytest.approx(0)


def test_chances_of_survival_get_a_note():
    data = cohort(n=100)
    found = rw.time_brier(**as_risk(**(data | {"score": -data["score"]})), horizon=3)
    assert any("not chances of survival" in note for note in found.notes)


def test_faultless_certainty_has_no_interval_and_says_why():
    data = cohort()
    found = rw.time_brier(**(data | {"score": data["time"] <= 3}), horizon=3)
    assert (found.brier.value, found.scaled_brier.value) == (0, 1)
    assert np.isnan(found.brier.high)
    assert any("Every risk is 0 or 1" in note for note in found.notes)


def test_a_risk_of_one_half_for_all_scores_a_quarter_whatever_happens():
    found = rw.time_brier(**(cohort() | {"score": np.full(36, 0.5)}), horizon=3).brier
    assert found.low == found.value == found.high == pytest.approx(0.25)


def test_the_default_intervals_follow_their_formulas():
    random = np.random.default_rng(0)
    risk = random.random(40)
    case = random.random(40) < risk
    found = rw.time_brier(np.where(case, 1, 3), np.ones(40), risk, horizon=2)
    errors, sides = (case - risk) ** 2, np.array([-1, 1])
    reach = sides * stats.t.ppf(0.975, min(case.sum(), 40 - case.sum()) - 1)
    brier, scaled = errors.mean(), found.scaled_brier
    logits = special.logit(brier) + reach * stats.sem(errors) / (brier * (1 - brier))
    assert [found.brier.low, found.brier.high] == pytest.approx(special.expit(logits))
    left = brier / case.var()
    assert [scaled.high, scaled.low] == pytest.approx(1 - left * np.exp(reach * scaled.se / left))
    # Without censoring, the variance over 39 is worth 39 rows.
    share, z = case.mean(), stats.norm.ppf(0.975)
    for limit in (found.risk.low, found.risk.high):
        assert (share - limit) ** 2 == pytest.approx(z**2 * limit * (1 - limit) / 39)
    methods = found.brier.method, scaled.method, found.risk.method
    assert methods == ("logit-t", "log-t", "effective-wilson")


def test_logit_limits_by_name_take_the_normal_quantile():
    found = rw.time_brier(**as_risk(**cohort()), horizon=3, interval="logit").brier
    reach = stats.norm.ppf(0.975) * found.se / (found.value * (1 - found.value))
    assert found.high == pytest.approx(special.expit(special.logit(found.value) + reach))
    assert found.method == "logit"


def test_a_comparison_takes_the_scaled_score_along():
    data = as_risk(**cohort(n=80))
    a, b = (
        rw.time_brier(**data | {"score": x}, horizon=3) for x in (data["score"], np.full(80, 0.4))
    )
    found = rw.compare(a, b)
    assert rw.compare(a, b, method="influence").difference.value == a.brier.value - b.brier.value
    assert (
        found.also["scaled_brier"].difference.value == a.scaled_brier.value - b.scaled_brier.value
    )


def test_paired_scores_are_compared_without_the_noise_of_their_observed_risks():
    random = np.random.default_rng(0)
    scores = random.normal(size=(2, 120))
    onset, lost = random.exponential([np.exp(-scores.sum(axis=0) / 2), np.full(120, 2.0)])
    follow_up = np.minimum(onset, lost), onset < lost
    a, b = (rw.time_brier(*follow_up, special.expit(x), horizon=1) for x in scores)
    assert a.risk.value != pytest.approx(b.risk.value, abs=1e-4)
    # The scaled score S is 1 − B/N, so B − N is −N·S.
    gap = b.null_brier * b.scaled_brier.value - a.null_brier * a.scaled_brier.value
    found = rw.compare(a, b, paired=True).difference
    assert (found.value, found.method) == (pytest.approx(gap), "paired-brier")
    assert (found.low, found.high) == pytest.approx(stats.t.interval(0.95, 119, gap, found.se))
    assert found.se == pytest.approx(
        a.null_brier * rw.compare(a, b).also["scaled_brier"].difference.se, rel=0.05
    )
    # Without censoring both have one observed risk, and it is the paired t test of squared errors.
    whole = (rw.time_brier(onset, onset > 0, special.expit(x), horizon=1) for x in scores)
    expected = stats.ttest_rel(*((onset <= 1) - special.expit(scores)) ** 2)
    assert rw.compare(*whole, paired=True).p == pytest.approx(expected.pvalue)
