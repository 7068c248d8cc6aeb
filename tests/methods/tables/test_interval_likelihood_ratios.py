import numpy as np
import pytest

import rocwise as rw

RANDOM = np.random.default_rng(0)
TRUTH = RANDOM.random(200) < 0.4
SCORE = RANDOM.normal(TRUTH).round(1)


@pytest.mark.parametrize(
    "design", [{}, {"weights": RANDOM.random(200)}, {"cluster": np.arange(200) // 4}]
)
def test_a_range_is_a_test_that_is_positive_within_it(design):
    found = rw.likelihood_ratios(rw.roc(TRUTH, SCORE, **design), [1, 0], prevalence=0.1)
    inside = [SCORE >= 1, (SCORE >= 0) & (SCORE < 1), SCORE < 0]
    assert found.ranges == (">= 1", ">= 0 and < 1", "< 0")
    for span, member in zip(found.ranges, inside, strict=True):
        expected = rw.confusion(TRUTH, member, prevalence=0.1, **design)
        assert str(found.ratios[span]) == str(expected.lr_positive)
        assert str(found.probabilities[span]) == str(expected.ppv)


def test_lower_scores_mirror_the_ranges():
    higher = rw.likelihood_ratios(rw.roc(TRUTH, SCORE), [0, 1])
    lower = rw.likelihood_ratios(rw.roc(TRUTH, -SCORE, direction="lower"), [0, -1])
    assert lower.ranges == ("<= -1", "<= 0 and > -1", "> 0")
    assert list(lower.ratios.values()) == list(higher.ratios.values())


def test_by_default_ratings_stand_alone_and_other_scores_make_fifths():
    ratings = rw.roc([1, 1, 0, 0], [2, 1, 2, 1], counts=[8, 2, 1, 9])
    ratios = {span: each.value for span, each in rw.likelihood_ratios(ratings).ratios.items()}
    assert ratios == pytest.approx({"2": 8, "1": 2 / 9})
    fifths = rw.likelihood_ratios(rw.roc(TRUTH, np.arange(200))).to_pandas()
    assert (fifths.positives + fifths.negatives).tolist() == [40] * 5


def test_an_empty_range_is_undefined_with_a_note():
    found = rw.likelihood_ratios(rw.roc(TRUTH, SCORE), [100])
    assert np.isnan(found.ratios[">= 100"].value)
    assert "no rows" in found.notes[0]


@pytest.mark.parametrize("cuts", [[], ["a"], [np.nan], [None]])
def test_bad_cuts_raise(cuts):
    with pytest.raises(rw.InputError):
        rw.likelihood_ratios(rw.roc(TRUTH, SCORE), cuts)
