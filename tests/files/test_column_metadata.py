"""What the reader doubts or knows of a column goes wherever the column goes."""

import pickle

import numpy as np
import pytest

import rocwise as rw
from rocwise import InputError

SCORES = ["1,200", "1,900", "2,500", "2,100", "3,400", "4,750", "1,500", "2,800"]
TRUTH = [0, 0, 0, 1, 1, 1, 0, 1]


@pytest.fixture
def doubtful(write):
    return write("y,s\n" + "".join(f'{y},"{s}"\n' for y, s in zip(TRUTH, SCORES, strict=True)))


ROUTES = {
    "by name": lambda data: rw.roc("y", "s", data=data),
    "as arrays": lambda data: rw.roc(data["y"], data["s"]),
    "in a dict": lambda data: rw.roc("y", "s", data=dict(data)),
    "a subset": lambda data: rw.roc(data["y"][1:], data["s"][1:].copy()),
    "pickled": lambda data: rw.roc("y", "s", data=pickle.loads(pickle.dumps(dict(data)))),
    "from a screen": lambda data: rw.screen("y", data=data).curve("s"),
}


@pytest.mark.parametrize("route", ROUTES.values(), ids=ROUTES)
def test_a_threshold_on_a_doubtful_scale_is_refused(doubtful, route):
    with pytest.raises(InputError, match=r"'1,200' in 's' is a decimal one") as refusal:
        rw.at_threshold(route(rw.read(doubtful, ["y", "s"])), 2000)
    settled = rw.read(doubtful, ["y", "s"], decimal=refusal.value.remedies[0].value)
    assert rw.at_threshold(route(settled), 2000).tp == 4


@pytest.mark.parametrize(
    "use",
    [
        lambda data, curve: curve.thresholds,
        lambda data, curve: rw.cutpoint(curve),
        lambda data, curve: rw.grey_zone(curve),
        lambda data, curve: rw.hull(curve),
        lambda data, curve: rw.likelihood_ratios(curve).to_dict(),
        lambda data, curve: rw.smooth(curve, "moments"),
        lambda data, curve: curve.plot(kind="scores"),
        lambda data, curve: rw.roc("y", "y", weights="s", data=data),
        lambda data, curve: rw.concordance("s", "y", "y", data=data),
        lambda data, curve: data.to_pandas(),
        lambda data, curve: data.to_polars(),
    ],
)
def test_nothing_else_gives_out_or_uses_the_doubtful_values(doubtful, use):
    data = rw.read(doubtful, ["y", "s"])
    with pytest.raises(InputError, match="is a decimal one"):
        use(data, rw.roc("y", "s", data=data))


def test_what_needs_only_the_order_is_given_without_thresholds(doubtful):
    curve = rw.roc("y", "s", data=rw.read(doubtful, ["y", "s"]))
    assert curve.auc.value == 15 / 16
    for result in (curve, rw.precision_recall(curve)):
        assert {point["threshold"] for point in result.to_dict()["points"]} == {None}
    others = rw.partial_auc(curve), rw.band(curve), rw.smooth(curve), rw.gain(curve)
    assert "Threshold explorer" not in rw.report(curve, *others).to_html()


def test_arithmetic_on_a_column_is_its_owners_decision(doubtful):
    data = rw.read(doubtful, ["y", "s"])
    assert rw.at_threshold(rw.roc(data["y"], data["s"] * 1000), 2000).tp == 4


@pytest.mark.parametrize("cells", [["9.000", "1.000"], ["1", "1.500"]])
def test_points_that_may_group_thousands_are_doubted_between_tabs_too(read_cells, cells):
    with pytest.raises(InputError, match="is a decimal one"):
        rw.auc([0, 1], [0, 1], counts=read_cells(cells)["x"])
    assert read_cells(["1.250", "3.118"]).notes == ()


@pytest.mark.parametrize(
    "bands",
    [
        ["<=10", "10-30", ">30"],
        ["<5", "5–9", "10 – 19", "20+"],
        ["0", "1-2", "3 to 5", "≥6"],
        ["< 0,5 ng/mL", "0,5-2 ng/mL", "> 2 ng/mL"],
        ["(-inf, 2.5]", "(2.5, 10]", "(10, inf]"],
        ["0-9%", "10-49%", "50-100%"],
    ],
)
def test_bands_are_ordered_categories(read_cells, bands):
    data = read_cells([*bands[::-1], ""], numeric=["x"])
    truth = [1] + [0] * len(bands)
    assert rw.roc(truth, data["x"], missing="drop").thresholds[1:].tolist() == bands[::-1]
    assert data.to_pandas()["x"].cat.categories.tolist() == bands
    assert data.to_polars()["x"].dtype.categories.to_list() == bands


@pytest.mark.parametrize("cells", [["1-5", "3-8"], ["1+", "2+"], ["1-2 mg", "3-4 g"], ["-", "+"]])
def test_no_order_is_guessed_for_other_text(read_cells, cells):
    with pytest.raises(InputError, match="order="):
        read_cells(cells, numeric=["x"])
    data = read_cells(cells, numeric=["x"], order=cells[::-1])
    assert rw.auc([1, 0], data["x"]) == 1


@pytest.mark.parametrize("cell", ["10-30", "undetectable", "12 ng/mL", "<LOD"])
def test_a_result_is_never_advised_to_be_missing(read_cells, cell):
    with pytest.raises(InputError, match="not a number") as refusal:
        read_cells([*map(str, np.arange(20) + 0.5), cell], numeric=["x"])
    assert refusal.value.remedies == ()
