"""Input as users pass it, and the errors for input that cannot be used."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocwise as rw

TRUTH, SCORE = [0, 0, 1, 1], [1, 3, 2, 4]
both = pytest.mark.parametrize("auc", [rw.auc, lambda *a, **k: rw.roc(*a, **k).auc.value])


class Tensor:
    """What rocwise uses of a PyTorch tensor that needs its gradient."""

    dtype = "torch.bfloat16"

    def __init__(self, values, attached=True):
        self.values, self.attached = values, attached

    def detach(self):
        return Tensor(self.values, attached=False)

    def float(self):
        return self

    def __array__(self, dtype=None, copy=None):
        assert not self.attached
        return np.array(self.values, np.float32)


def read_only(values):
    array = np.array(values, float)
    array.flags.writeable = False
    return array


@both
@pytest.mark.parametrize(
    "kind",
    [
        list,
        tuple,
        read_only,
        pd.Series,
        pd.Index,
        pd.DataFrame,
        pl.Series,
        pa.array,
        Tensor,
        lambda x: pa.chunked_array([x[:1], x[1:]]),
        lambda x: pd.array(x, "Int64"),
        lambda x: pd.Series(x, dtype="float64[pyarrow]"),
        lambda x: pd.Series(x, dtype=object),
        lambda x: np.array(x, ">f8"),
        lambda x: np.array(x, np.float16),
        lambda x: np.array(x, np.longdouble),
        lambda x: np.repeat(np.array(x, float), 2)[::2],
        lambda x: np.array(x)[:, None],
        lambda x: [Decimal(each) for each in x],
    ],
)
def test_every_kind_of_column_gives_the_same_auc(auc, kind):
    assert auc(kind(TRUTH), kind(SCORE)) == 0.75
    assert auc(kind(TRUTH), kind(SCORE), direction="lower") == 0.25


@pytest.mark.parametrize("frame", [dict, pd.DataFrame, pl.DataFrame, pa.table])
@pytest.mark.parametrize("name", ["s", "a.b", "^a.*$", "*"])
def test_names_select_that_very_column(frame, name):
    data = frame({"y": TRUTH, "ab": SCORE[::-1], name: SCORE})
    curve = rw.roc("y", name, data=data)
    assert (curve.auc.value, curve.name) == (0.75, name)
    with pytest.raises(rw.InputError, match=r"no column 'Y'\. Did you mean 'y'"):
        rw.roc("Y", name, data=data)


@both
@pytest.mark.parametrize(
    "labels",
    [(False, True), (-1, 1), (0.0, 1.0), ("0", "1"), ("FALSE", "true"), ("No", "Yes"),
     ("neg", "pos"), ("Negative", "Positive"), ("control", "case")],
)  # fmt: skip
def test_plain_labels_are_inferred(auc, labels):
    assert auc([labels[y] for y in TRUTH], SCORE) == 0.75


@both
@pytest.mark.parametrize(
    ("truth", "options", "message"),
    [
        ([1, 1, 2, 2], {}, r"labels 1 \(2\) and 2 \(2\). Say which is the condition"),
        (["ill", "ill", "well", "well"], {}, r"'ill' \(2\) and 'well' \(2\)"),
        ([0, 1, 2, 1], {}, "Say which make up each class"),
        ([0, 1, 2, 1], {"positive": 1}, "Say which are negative too"),
        ([-1, 0, 1, 1], {}, "Say which make up each class"),
        ([0, 0.3, 1, 1], {}, "were truth and score swapped"),
        (["Good", "Good", "Poor", "Poor"], {"positive": "poor"}, "None of them is positive='poor'"),
        (TRUTH, {"positive": 1, "negative": [0, 1]}, "both positive and negative"),
        ([1, 1, 1, 1], {}, "only one class"),
        (np.ones(4, bool), {}, "only one class"),
        ([None] * 4, {}, "no values"),
        (TRUTH[:3], {}, "truth has 3 rows but score has 4"),
        ("y", {}, "there is no data"),
        (1, {}, "Give a list"),
        (TRUTH, {"direction": "auto"}, "Choose 'higher' or 'lower'"),
        (TRUTH, {"missing": "ignore"}, "Choose 'raise' or 'drop'"),
        (TRUTH, {"weights": [1, -1, 1, 1]}, "weights holds -1"),
        (TRUTH, {"weights": [1, np.inf, 1, 1]}, "weights holds inf"),
        (TRUTH, {"weights": [0, 0, 0, 0]}, "nothing above 0"),
        (TRUTH, {"weights": [0, 0, 1, 1]}, "only one class"),
        (TRUTH, {"counts": [1, 1.5, 1, 1]}, "counts are whole numbers"),
        (TRUTH, {"cluster": [1, 2]}, "cluster has 2"),
    ],
)
def test_doubtful_input_raises(auc, truth, options, message):
    with pytest.raises(rw.InputError, match=message):
        auc(truth, np.array(SCORE, float), **options)


@both
@pytest.mark.parametrize(
    ("score", "message"),
    [
        (np.ones((4, 2)), r"shape \(4, 2\).*\[:, 1\]"),
        (["a", "b", "c", "d"], "'a' at position 0, which is not a number"),
        ([1, 2, "3", 4], "'3' at position 2"),
        ([1j, 2, 3, 4], "not a number"),
        (pd.Series(list("abab"), dtype="category"), "ordered categories"),
        (pd.Series(SCORE, index=[3, 2, 1, 0]), "different indexes"),
        ([[1], [2, 3], [4], [5]], "cannot be read as one column"),
    ],
)
def test_unusable_scores_raise(auc, score, message):
    with pytest.raises(rw.InputError, match=message):
        auc(pd.Series(TRUTH), score)


@both
def test_no_rows_raise(auc):
    with pytest.raises(rw.InputError, match="no rows"):
        auc(np.array([]), np.array([]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"level": 95}, "for 95%, give 0.95"),
        ({"interval": "wald"}, "Choose 'score'"),
        ({"resamples": 500}, "resamples cannot apply.*interval='bootstrap'"),
        ({"interval": "bca", "resamples": 10**9}, "whole number from 20 to 1,000,000"),
        ({"interval": "bca", "seed": -1}, "seed is -1"),
        ({"null": 1.5}, "null is 1.5"),
        ({"alternative": "bigger"}, "Choose 'two-sided'"),
    ],
)
def test_bad_options_raise(options, message):
    with pytest.raises(rw.InputError, match=message):
        rw.roc(TRUTH, SCORE, **options)


def test_lists_of_labels_make_classes_and_other_rows_are_counted():
    curve = rw.roc(list("abcdxx"), [*SCORE, 9, None], positive=["c", "d"], negative=("a", "b"))
    assert (curve.auc.value, curve.n_dropped) == (0.75, 2)
    assert curve.notes[0] == "2 rows left out: 2 with another label."
    assert rw.auc(list("aabb"), SCORE, negative="a") == 0.75


GAPS = [
    lambda x: [*x, None],
    lambda x: [*x, float("nan")],
    lambda x: [*x, pd.NA],
    lambda x: pd.Series([*x, None]),
    lambda x: pd.Series([*x, None]).convert_dtypes(),
    lambda x: pl.Series([*x, None]),
    lambda x: pa.array([*x, None]),
    lambda x: np.ma.MaskedArray([*x, x[0]], [0, 0, 0, 0, 1]),
]


@pytest.mark.parametrize("gap", GAPS)
@pytest.mark.parametrize("role", ["truth", "score", "weights", "counts", "cluster"])
def test_missing_values_raise_or_are_dropped_and_counted(gap, role):
    columns = {"truth": ["no", "no", "yes", "yes"], "score": SCORE, "cluster": list("abcd")}
    columns |= {"weights": [1] * 4, "counts": [1] * 4}
    given = {name: gap(x) if name == role else [*x, x[0]] for name, x in columns.items()}
    with pytest.raises(rw.InputError, match=f"1 row with missing {role}.*missing='drop'"):
        rw.roc(**given)
    curve = rw.roc(**given, missing="drop")
    assert (curve.auc.value, curve.n_dropped) == (0.75, 1)


@both
def test_nan_is_never_ranked(auc):
    for score in (np.array([1, np.nan, 2, 3]), pl.Series([1.0, np.nan, 2, 3])):
        with pytest.raises(rw.InputError, match="missing score"):
            auc(np.array(TRUTH), score)


@both
@pytest.mark.parametrize(
    ("score", "expected"),
    [
        ([1e-300, 2e-300], 1),
        (np.array([2**53, 2**53 + 1]), 1),
        ([2**70, 2**70 + 1], 1),
        ([2.0**53, 2**53 + 1], 1),
        (np.array([2**64 - 2, 2**64 - 1], np.uint64), 1),
        (np.array([-128, 127], np.int8), 1),
        (np.array([0, 255], np.uint8), 1),
        (np.array([-(2**63), 0]), 1),
        ([Decimal("0.1"), Decimal("0.1000000000000000000001")], 1),
        ([False, True], 1),
        (np.array([-0.0, 0.0]), 0.5),
    ],
)
def test_scores_are_compared_exactly(auc, score, expected):
    assert auc(np.array([0, 1]), score) == expected
    assert auc(np.array([0, 1]), score, direction="lower") == 1 - expected


@pytest.mark.parametrize("gap", GAPS[:3] + GAPS[5:])
def test_large_integers_stay_exact_beside_a_gap(gap):
    assert rw.auc([*TRUTH, 1], gap([2**53 + x for x in (0, 0, 1, 1)]), missing="drop") == 1


@pytest.mark.parametrize(
    "ordered",
    [
        lambda x, order: pd.Series(pd.Categorical(x, order, ordered=True)),
        lambda x, order: pd.Categorical(x, order, ordered=True),
        lambda x, order: pl.Series(x, dtype=pl.Enum(order)),
    ],
)
def test_ordered_categories_rank_by_their_order(ordered):
    score = ordered(["low", "mid", "mid", "high", None], ["none", "low", "mid", "high"])
    curve = rw.roc([*TRUTH, 1], score, missing="drop")
    assert curve.auc.value == 0.875
    assert curve.thresholds.tolist() == [None, "high", "mid", "low"]
    assert curve._cells_at("mid").mass.tolist() == [2, 0, 1, 1]


def test_input_is_untouched_and_later_changes_do_not_reach_the_result():
    given = np.array(TRUTH, bool), np.array(SCORE, float), np.array([1.0, 1, 1, 1])
    rw.auc(given[0], given[1], weights=given[2])
    curve = rw.roc(given[0], given[1], weights=given[2], counts=given[2])
    assert [x.tolist() for x in given] == [TRUTH, SCORE, [1, 1, 1, 1]]
    for array in given:
        array[0] = 9
    assert curve.auc.value == 0.75


def test_counts_whose_product_passes_the_largest_integer():
    curve = rw.roc(TRUTH, SCORE, counts=np.full(4, 2**40), interval="bootstrap", resamples=200)
    assert (curve.auc.value, curve.n_positive) == (0.75, 2**41)
    assert curve.auc.se == pytest.approx(np.sqrt(2 / 16 / 2**41), rel=0.2)
    assert curve.mann_whitney_p == 0


@pytest.mark.parametrize(
    ("argument", "value"),
    [("level", 95), ("interval", "x"), ("resamples", 3), ("seed", 1), ("direction", "up")],
)
def test_an_error_knows_the_argument_at_fault(argument, value):
    with pytest.raises(rw.InputError) as error:
        rw.roc([0, 1, 0, 1], [1, 2, 3, 4], **{argument: value})
    assert error.value.argument == argument
