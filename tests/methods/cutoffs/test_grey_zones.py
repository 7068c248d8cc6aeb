import numpy as np
import pytest

import rocwise as rw

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(300) < 0.4
SCORE = RANDOM.normal(TRUTH).round(2)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_zone_keeps_both_rates_and_holds_the_rows_between(sign):
    curve = rw.roc(TRUTH, sign * SCORE, direction="higher" if sign > 0 else "lower")
    zone = rw.grey_zone(curve, sensitivity=0.95, specificity=0.9)
    out, in_ = sign * zone.rule_out.value, sign * zone.rule_in.value
    assert np.mean(SCORE[TRUTH] >= out) >= 0.95 > np.mean(SCORE[TRUTH] > out)
    assert np.mean(SCORE[~TRUTH] < in_) >= 0.9
    assert zone.undecided.value == pytest.approx(np.mean((out <= SCORE) & (in_ > SCORE)))


def test_the_share_undecided_follows_a_stated_prevalence():
    zone = rw.grey_zone(rw.roc(TRUTH, SCORE), prevalence=0.1)
    between = (zone.rule_out.value <= SCORE) & (zone.rule_in.value > SCORE)
    expected = 0.1 * between[TRUTH].mean() + 0.9 * between[~TRUTH].mean()
    assert zone.undecided.value == pytest.approx(expected)


def test_a_good_test_has_no_zone():
    zone = rw.grey_zone(rw.roc(TRUTH, SCORE + 4 * TRUTH), resamples=20)
    assert zone.undecided.value == 0
    assert "no grey zone" in str(zone)


def test_a_constant_score_leaves_everybody_undecided():
    zone = rw.grey_zone(rw.roc(TRUTH, np.ones(300)), resamples=20)
    assert zone.undecided.value == 1
    assert "nobody is ruled in" in str(zone)
    assert "nobody is ruled out" in str(zone)


def test_a_percentage_raises_under_its_own_name():
    with pytest.raises(rw.InputError, match="specificity is 90"):
        rw.grey_zone(rw.roc(TRUTH, SCORE), specificity=90)
