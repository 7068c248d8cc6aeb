import numpy as np
import pytest
from scipy.spatial import ConvexHull

import rocwise as rw


def table(tp, fp, name):
    return rw.two_by_two(tp=tp, fn=10 - tp, fp=fp, tn=10 - fp, name=name)


def curves(seed, weighted=False):
    random = np.random.default_rng(seed)
    truth, weights = np.arange(40) % 2, random.random(40) if weighted else None
    return [rw.roc(truth, random.normal(truth).round(1), weights=weights, name=x) for x in "ab"]


@pytest.mark.parametrize("seed", range(20))
def test_corners_match_qhull(seed):
    both = curves(seed, seed % 2)
    points = np.vstack([*(np.c_[curve.fpr, curve.tpr] for curve in both), [1, 0]])
    expected = sorted(x for x in points[ConvexHull(points).vertices].tolist() if x != [1, 0])
    found = rw.hull(*both)
    np.testing.assert_allclose(np.c_[found.fpr, found.tpr], expected, atol=1e-12)


@pytest.mark.parametrize("cost", [0.05, 1, 3, 40])
def test_the_best_corner_is_the_cheapest_cut_off_and_lies_on_the_cost_curves(cost):
    both, stakes = curves(0), {"cost_fn": cost, "prevalence": 0.3}
    found, whole = rw.hull(*both, **stakes), 0.3 * cost + 0.7
    cheapest = min(rw.cutpoint(curve, "cost", **stakes).value for curve in both)
    assert found.expected_cost == pytest.approx(cheapest)
    lines = found.charts()["cost"]().marks[1:3]
    lowest = min(np.interp(0.3 * cost / whole, line.x, line.y) for line in lines)
    assert lowest * whole == pytest.approx(cheapest)


def test_a_table_under_the_line_between_two_others_is_never_best():
    tables = table(5, 0, "strict"), table(7, 3, "middling"), table(10, 5, "lenient")
    found = rw.hull(*tables, table(5, 0, "twin"), table(2, 8, "wrong"), cost_fn=3)
    assert found.never_best == ("middling", "wrong")
    assert found.best.name == "lenient"


def test_a_useless_score_has_the_diagonal_as_its_hull():
    found = rw.hull(rw.roc([0, 1], [1, 1]), cost_fp=2)
    assert (found.auc, found.never_best, found.best.label) == (0.5, ("score",), "nobody positive")
    assert found.charts()["cost"]()


@pytest.mark.parametrize(
    ("other", "message"),
    [
        (rw.two_by_two(tp=1, fn=1, fp=1, tn=9), "prevalence="),
        (rw.two_by_two(tp=1, fn=1, fp=0, tn=0), "only one class"),
        ([0.1, 0.9], "curves or 2×2 tables"),
    ],
)
def test_bad_input_raises(other, message):
    with pytest.raises(rw.InputError, match=message):
        rw.hull(table(5, 0, "a"), other, cost_fn=2)
