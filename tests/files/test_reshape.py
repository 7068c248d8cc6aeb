import pytest

import rocwise as rw
from rocwise import InputError
from rocwise.files import pair_by_id, stack_classes


@pytest.fixture
def stacked(write):
    def stacked(text):
        names = ["ill", "well"]
        return stack_classes(rw.read(write(text), names, numeric=names), *names)

    return stacked


@pytest.fixture
def paired(write):
    def paired(rows, header="id,model,y,s", **options):
        data = rw.read(write("\n".join([header, *rows.split()])), header.split(","), labels=["id"])
        return pair_by_id(data, id="id", model="model", score="s", **options)

    return paired


@pytest.mark.parametrize("padding", [",", ""])
def test_columns_of_unequal_length_stack_without_their_padding(stacked, padding):
    data = stacked(f"ill,well\n5,1\n,2\n7,NA\n8{padding}\n")
    assert data["truth"].tolist() == ["case"] * 4 + ["control"] * 3
    assert data["score"].tolist() == [5, None, 7, 8, 1, 2, None]
    assert (data.n_read, data.left_out(data)) == (7, {"score is empty": 1, "score is NA": 1})


def test_limits_are_tied_across_both_columns(stacked):
    data = stacked("ill,well\n<2,<1\n5,3\n")
    assert data["score"][0] == data["score"][2] < 2
    with pytest.raises(InputError, match="needs measured values"):
        data.require_measured("score", "Smoothing")


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("<2;1\n5;3", "order is unknown"),
        ("1,234;500\n2,345;600", "decimal="),
        ("12%;3\n15%;4", "% signs"),
        ("1;\n2;", "'well' holds no numbers"),
    ],
)
def test_columns_that_cannot_be_ranked_together_are_an_error(stacked, rows, message):
    with pytest.raises(InputError, match=message):
        stacked("ill;well\n" + rows)


def test_models_are_paired_by_id_whatever_the_order_of_rows(paired):
    data, models = paired("007,B,1,9 7,B,0,8 7,A,,2 x,A,1,3 007,A,1,1 ,A,1,4")
    assert models == ["B", "A"]
    assert {name: values.tolist() for name, values in data.items()} == {
        "id": ["007", "7", "x"],
        "y": [1, 0, 1],
        "B": [9, 8, None],
        "A": [1, 2, 3],
    }
    assert data.left_out(data) == {"B is absent for this id": 1}
    assert data.notes == ("Left out before pairing: 1 row where id is empty.",)


def test_an_id_may_recur_in_several_folds(paired):
    data, _ = paired("1,A,1,5,1 1,A,1,6,2 1,B,1,8,2 1,B,1,7,1", "id,model,y,s,k", fold="k")
    assert [data[name].tolist() for name in "kAB"] == [[1, 2], [5, 6], [7, 8]]
    assert "not independent" in data.notes[0]


def test_an_id_has_a_row_in_each_repeat_even_in_a_fold_of_the_same_name(paired):
    rows = "1,A,1,5,3,1 1,A,1,6,3,2 1,B,1,8,3,2 1,B,1,7,3,1"
    data, _ = paired(rows, "id,model,y,s,k,r", fold="k", repeat="r")
    assert [data[name].tolist() for name in "krAB"] == [[3, 3], [1, 2], [5, 6], [7, 8]]
    assert not data.notes


def test_a_model_named_like_a_column_does_not_replace_it(paired):
    data, models = paired("1,y,0,5")
    assert (models, data["y"][0], data["model y"][0]) == (["model y"], 0, 5)


@pytest.mark.parametrize(
    ("rows", "fold", "message"),
    [
        ("1,A,1,5,1 1,A,1,6,1", None, "More than one row has id 1 and model 'A'"),
        ("1,A,1,5,1 1,A,1,6,1", "k", "More than one row has id 1, model 'A' and k 1"),
        ("1,A,1,5,1 1,B,0,6,1", None, "id 1 disagree: y 1 in one, and y 0 in another"),
        ("1,A,1,5,1 1,A,0,6,2", "k", "id 1 disagree: y 1"),
        ("1,A,1,5,1 1,B,1,6,2", "k", "id 1 disagree: k 1"),
    ],
)
def test_duplicate_and_conflicting_rows_are_errors(paired, rows, fold, message):
    with pytest.raises(InputError, match=message):
        paired(rows, "id,model,y,s,k", fold=fold)
