"""Dot plots, marked cut-offs, bands and the flow diagram show the data that they were given."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from matplotlib.collections import PathCollection, PolyCollection
from matplotlib.patches import Rectangle

import rocwise as rw
from rocwise.methods.curve_sets.plots import curves_chart, dots_panels
from rocwise.render.figures import draw
from rocwise.view.charts import overlay
from rocwise.view.flow import Step, flow_chart

RANDOM = np.random.default_rng(0)
ILL = np.arange(90) < 40
VALUES = RANDOM.normal(ILL).round(1)
CURVES = {name: rw.roc(ILL, RANDOM.normal(ILL), name=name) for name in "abcd"}


@pytest.fixture(autouse=True)
def _closed():
    yield
    pyplot.close("all")


def dots(ax):
    return [np.array(x.get_offsets()) for x in ax.collections if isinstance(x, PathCollection)]


def medians(ax):
    bars = [x for x in ax.collections if not isinstance(x, PathCollection)]
    return [x.get_segments()[0][0, 1] for x in bars]


def bands(ax):
    return sum(isinstance(x, PolyCollection) for x in ax.collections)


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_dot_plot_has_every_subject_at_its_value_in_its_class(direction):
    counts = RANDOM.integers(1, 4, 90)
    curve = rw.roc(ILL, VALUES, counts=counts, direction=direction)
    ax = draw(dots_panels({"AST": curve}, {"AST": 0.45}))
    for x, (rows, drawn) in enumerate(zip((~ILL, ILL), dots(ax), strict=True)):
        values = np.repeat(VALUES[rows], counts[rows])
        assert sorted(drawn[:, 1]) == sorted(values)
        assert np.abs(drawn[:, 0] - x).max() < 0.5
        assert len(np.unique(drawn, axis=0)) == len(values)
        assert medians(ax)[x] == pytest.approx(np.median(values))
        assert f"n = {len(values)}" in ax.get_xticklabels()[x].get_text()
    assert ax.lines[0].get_ydata() == [0.45, 0.45]
    assert ax.get_legend().texts[0].get_text() == f"Cut-off {'≥≤'[direction == 'lower']} 0.45"


def test_weights_move_the_median_but_add_no_dots():
    chart = dots_panels({"x": rw.roc([0, 0, 0, 1, 1], [1.5, 2, 3, 4, 5], weights=[5, 1, 1, 1, 1])})
    ax = draw(chart)
    assert ([len(x) for x in dots(ax)], medians(ax)) == ([3, 2], [1.5, 4.5])
    assert "weighted medians" in chart.caption


@pytest.mark.parametrize(("direction", "line"), [("higher", 0.5), ("lower", 1.5)])
def test_the_line_of_a_graded_test_runs_between_the_grades(direction, line):
    grades = pd.Series(pd.Categorical(list("lmhlmh"), list("lmh"), ordered=True))
    curve = rw.roc([0, 0, 0, 1, 1, 1], grades, direction=direction)
    ax = draw(dots_panels({"x": curve}, {"x": "m"}))
    assert dict(
        zip(ax.get_yticks(), (x.get_text() for x in ax.get_yticklabels()), strict=True)
    ) == {0: "l", 1: "m", 2: "h"}
    assert ax.lines[0].get_ydata() == [line, line]


def test_many_subjects_are_drawn_as_quantiles_with_the_extremes():
    ill = np.arange(20_000) < 50
    values = np.r_[np.inf, RANDOM.normal(ill)[1:]]
    chart = dots_panels({"x": rw.roc(ill, values)})
    well, cases = (x[:, 1] for x in dots(draw(chart)))
    assert well == pytest.approx(np.quantile(values[~ill], np.linspace(0, 1, 1000)), abs=0.02)
    assert (len(cases), cases.max()) == (50, values[1:].max())
    assert "quantiles" in chart.caption
    assert "Infinite" in chart.caption


@pytest.mark.parametrize(("direction", "sign"), [("higher", 1), ("lower", -1)])
def test_a_cut_off_is_marked_at_its_own_rates(direction, sign):
    curves = {"AST": rw.roc(ILL, VALUES, direction=direction), "other": CURVES["a"]}
    chart = curves_chart(curves, {"AST": 0.5})
    (symbol,) = (line for line in draw(chart).lines if line.get_marker() != "None")
    called = sign * VALUES >= sign * 0.5
    assert symbol.get_xydata()[0] == pytest.approx([called[~ILL].mean(), called[ILL].mean()])
    assert symbol.get_label().startswith("AST: AUC")
    assert chart.caption.endswith(f"AST {'≥≤'[sign < 0]} 0.5.")


def test_three_curves_have_bands_and_four_have_none():
    three, four = dict([*CURVES.items()][:3]), CURVES
    assert [bands(draw(curves_chart(x))) for x in (three, four)] == [3, 0]
    assert ["band" in curves_chart(x).caption for x in (three, four)] == [True, False]
    assert "shaded" not in overlay([x.charts()["band"]() for x in four.values()]).caption
    assert bands(rw.plot(*three.values(), kind="band")) == 3
    with pytest.warns(UserWarning, match="none is drawn"):
        assert bands(rw.plot(*four.values(), kind="band")) == 0


def arm(label, ill, well, lost):
    last = [Step(ill, "Hepatitis C"), Step(well, "No hepatitis C")]
    return Step(ill + well + lost, label, last, [(lost, "")] * bool(lost), "No reference standard")


@pytest.mark.parametrize("name", ["AST", "High-sensitivity cardiac troponin T at admission $x$"])
@pytest.mark.parametrize("style", [{}, {"font_size": 14}, {"ax": True}])
def test_a_flow_diagram_keeps_its_text_in_its_boxes_and_its_arrows_out_of_them(name, style):
    arms = [
        arm(f"{name} positive", 67, 71, 2),
        arm("Negative", 8, 1430, 0),
        arm("Unclear", 1, 7, 1),
    ]
    reasons = [(20, "Age under 18"), (6, f"{name} missing")]
    first = Step(1613, "Assessed", [Step(1587, "Tested", arms)], reasons)
    ax = draw(flow_chart(first, ""), **({"ax": pyplot.subplots()[1]} if "ax" in style else style))
    ax.figure.draw_without_rendering()
    boxes = [x.get_window_extent() for x in ax.patches if isinstance(x, Rectangle)]
    for box, text in zip(boxes, ax.texts, strict=True):
        assert box.count_contains(text.get_window_extent().corners()) == 4, text
        assert ax.bbox.count_contains(box.corners()) == 4
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert len(ax.lines) == len(boxes) - 1
    for line in ax.lines:
        path = line.get_transform().transform_path(line.get_path())
        assert not any(path.intersects_bbox(box.padded(-1), filled=False) for box in boxes)
    said = [" ".join(text.get_text().split()) for text in ax.texts]
    assert said[1] == f"Excluded (n = 26) • Age under 18 (n = 20) • {name} missing (n = 6)"
    assert {"Negative n = 1,438", "No hepatitis C n = 1,430"} < set(said)
