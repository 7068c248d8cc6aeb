import numpy as np
import pandas as pd
import pytest

import rocwise as rw

RANDOM = np.random.default_rng(0)
NEW = RANDOM.beta(2, 3, 150).round(1)
OLD = np.clip(NEW + RANDOM.normal(0, 0.2, 150), 0, 1).round(1)
TRUTH = RANDOM.random(150) < NEW
LIMITS = [0.2, 0.5]
KEYS = ("nri", "nri_events", "nri_nonevents", "idi")


def statistics(truth, old, new, options=None, **design):
    curves = rw.roc(truth, old, **design), rw.roc(truth, new, **design)
    found = rw.reclassification(*curves, **options or {"categories": LIMITS})
    return np.array([(e.value, e.low, e.high, e.se) for e in (getattr(found, k) for k in KEYS)])


@pytest.mark.parametrize("limits", [None, LIMITS])
def test_figures_and_standard_errors_equal_their_definitions(limits):
    old, new = (x if limits is None else np.digitize(x, limits) for x in (OLD, NEW))
    up, down = np.sign(new - old)[TRUTH], np.sign(old - new)[~TRUTH]
    gained, lost = (NEW - OLD)[TRUTH], (NEW - OLD)[~TRUTH]
    a, b = up.var() / len(up), down.var() / len(down)
    idi = gained.var(ddof=1) / len(up) + lost.var(ddof=1) / len(down)
    value, low, high, se = statistics(TRUTH, OLD, NEW, {"categories": limits}).T
    means = [up.mean() + down.mean(), up.mean(), down.mean(), gained.mean() - lost.mean()]
    assert value == pytest.approx(means)
    assert se**2 == pytest.approx([a + b, a, b, idi])
    assert ((low < value) & (value < high)).all()


def test_tables_count_each_move():
    found = rw.reclassification(rw.roc(TRUTH, OLD), rw.roc(TRUTH, NEW), categories=LIMITS[::-1])
    expected = pd.crosstab(np.digitize(OLD, LIMITS)[~TRUTH], np.digitize(NEW, LIMITS)[~TRUTH])
    assert (
        found.to_pandas("nonevents").iloc[:, 1:].to_numpy().tolist() == expected.to_numpy().tolist()
    )
    assert "merely overconfident" in found.notes[0]


def test_swapping_the_models_mirrors_the_result():
    mirrored = -statistics(TRUTH, NEW, OLD)[:, [0, 2, 1]]
    assert mirrored == pytest.approx(statistics(TRUTH, OLD, NEW)[:, :3])


def test_counts_clusters_of_copies_and_the_scale_of_weights_change_nothing():
    counts, columns = RANDOM.integers(1, 4, 150), (TRUTH, OLD, NEW)
    repeated = statistics(*(x.repeat(counts) for x in columns))
    assert statistics(*columns, counts=counts) == pytest.approx(repeated)
    assert statistics(*columns, weights=counts) == pytest.approx(
        statistics(*columns, weights=counts / 7)
    )
    assert statistics(*columns, weights=counts)[:, 0] == pytest.approx(repeated[:, 0])
    copied = statistics(*(x.repeat(3) for x in columns), cluster=np.arange(150).repeat(3))
    assert copied == pytest.approx(statistics(*columns), abs=0.005)


def test_the_bootstrap_agrees_with_the_formulas():
    drawn = statistics(TRUTH, OLD, NEW, {"categories": LIMITS, "interval": "bca"})
    assert drawn[:, 3] == pytest.approx(statistics(TRUTH, OLD, NEW)[:, 3], rel=0.06)


def test_a_model_against_itself_changes_nothing():
    assert not statistics(TRUTH, OLD, OLD)[:, 0].any()


def test_one_event_gives_no_interval():
    found = statistics([1, 0, 0], [0.3, 0.3, 0.1], [0.6, 0.1, 0.1])
    assert found[0, 0] == 1.5
    assert np.isnan(found[:, 1:]).all()


def test_other_subjects_and_percentages_raise():
    with pytest.raises(rw.InputError, match="same subjects"):
        rw.reclassification(rw.roc(TRUTH, OLD), rw.roc(TRUTH[1:], NEW[1:]))
    with pytest.raises(rw.InputError, match=r"give 0\.2"):
        statistics(TRUTH, OLD, NEW, {"categories": [20, 50]})
    with pytest.raises(rw.InputError, match="percentages"):
        statistics(TRUTH, OLD, 100 * NEW)
