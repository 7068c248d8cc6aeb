"""The page in a real browser."""

import json
import re

import numpy as np
import pytest

import rocwise as rw

pytestmark = pytest.mark.xdist_group("browser")

NAME, LABEL = "</script><script>alert(1)</script>", "<img src=x>$x$"
RANDOM = np.random.default_rng(0)
ILL = RANDOM.random(90) < 0.4
SCORES = {NAME: RANDOM.normal(ILL * 1.5).round(1), "falling": RANDOM.integers(0, 5, 90) - 2 * ILL}
CURVES = rw.roc_curves(
    np.where(ILL, LABEL, "well"),
    SCORES,
    positive=LABEL,
    direction=["higher", "lower"],
    by=np.arange(90) % 2,
)
RATES = ("sensitivity", "specificity", "ppv", "npv")


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("page") / "report.html"
    rw.report(rw.study(CURVES, threshold=[0.75, 1])).save(path)
    return path


def assert_shows(page, table):
    shown = page.evaluate(
        """Object.fromEntries([...document.querySelectorAll("[data-cell], [data-figure]")].map(
            x => [x.dataset.cell || x.dataset.figure, [x.textContent, x.dataset.exact]]))"""
    )
    for cell in ("tp", "fn", "fp", "tn"):
        assert float(shown[cell][0]) == pytest.approx(getattr(table, cell), abs=0.05)
    for key in RATES:
        (text, exact), expected = shown[key], getattr(table, key)
        if np.isnan(expected.value):
            assert text == "undefined"
            continue
        found = json.loads(exact)
        assert found == pytest.approx(
            [expected.value, expected.low, expected.high][: len(found)], abs=1e-6
        )
        assert len(found) == 1 or text == "{} ({} to {})".format(*expected._texts())


def test_users_text_stays_text_and_every_figure_loads(visit, file):
    page = visit(file)
    assert NAME in page.title()
    assert f"had the condition ({LABEL})" in page.inner_text("body")
    assert page.locator("option").all_inner_texts() == list(SCORES)
    assert page.inner_text("[data-class='0']") == LABEL
    assert page.evaluate("[...document.images].map(x => x.naturalWidth > 0)") == [True] * 14


def test_the_explorer_opens_at_the_stated_cut_off(visit, file):
    page = visit(file)
    assert page.inner_text(".rule") == f"Positive when {NAME} >= 0.75"
    assert_shows(page, rw.at_threshold(CURVES.curves[NAME], 0.75))


@pytest.mark.parametrize("prevalence", [None, 0.02])
@pytest.mark.parametrize("name", list(SCORES))
def test_the_keyboard_steps_through_the_librarys_tables(visit, file, name, prevalence):
    page, curve = visit(file), CURVES.curves[name]
    page.select_option("select", label=name)
    page.fill("[type=text]", "" if prevalence is None else "2")
    page.press("[type=range]", "Home")
    for threshold in curve.thresholds.tolist():
        assert_shows(page, rw.at_threshold(curve, threshold, prevalence=prevalence))
        page.keyboard.press("ArrowRight")


def test_dragging_picks_the_nearest_point(visit, file):
    page, curve = visit(file), CURVES.curves[NAME]
    page.locator(".frame").scroll_into_view_if_needed()
    box = page.locator(".frame").bounding_box()
    page.mouse.move(box["x"] + 5, box["y"] + box["height"] / 2)
    page.mouse.down()
    for point in (8, 30):
        x, y = curve.fpr[point] * box["width"], (1 - curve.tpr[point]) * box["height"]
        page.mouse.move(box["x"] + x, box["y"] + y)
        assert_shows(page, rw.at_threshold(curve, curve.thresholds[point]))


def test_a_weighted_curve_shows_its_figures_without_intervals(visit, tmp_path):
    curve = rw.roc(ILL, SCORES[NAME], weights=1 + np.arange(90) % 3)
    rw.report(curve).save(tmp_path / "weighted.html")
    page = visit(tmp_path / "weighted.html")
    assert_shows(page, rw.cutpoint(curve).table)
    assert "(" not in page.inner_text("[data-figure=ppv]")


def test_nothing_spills_over_a_narrow_screen(visit, file):
    page = visit(file, width=340)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert page.locator(".explorer svg").bounding_box()["width"] > 250


def test_print_leaves_out_what_needs_a_screen_and_cuts_no_table(visit, file):
    page = visit(file, width=660)
    page.emulate_media(media="print")
    assert not page.is_visible(".explorer")
    assert page.evaluate("document.documentElement.scrollWidth") <= 660


@pytest.mark.parametrize("typed", ["2,5", "2.5", " 2,5 % ", "25e-1"])
def test_a_prevalence_is_read_with_either_decimal_mark(visit, file, typed):
    page = visit(file)
    page.locator("[type=text]").press_sequentially(typed)
    assert_shows(page, rw.at_threshold(CURVES.curves[NAME], 0.75, prevalence=0.025))
    assert "a prevalence of 2.5%" in page.inner_text(".remark")
    assert page.inner_text(".problem") == ""


def test_a_prevalence_that_cannot_be_read_gives_no_predictive_values(visit, file):
    page, table = visit(file), rw.at_threshold(CURVES.curves[NAME], 0.75)
    for typed in ("5-10", "1/200", "1,2,3", "2 5", "0x10", "<b>", "0", "100", "-3"):
        page.fill("[type=text]", "2")
        page.fill("[type=text]", typed)
        assert f"“{typed}” cannot be read" in page.inner_text(".problem")
        assert [page.inner_text(f"[data-figure={key}]") for key in ("ppv", "npv")] == ["–", "–"]
        assert "Predictive values are for" not in page.inner_text(".remark")
    page.fill("[type=text]", "")
    assert_shows(page, table)


@pytest.mark.parametrize("way", ["back", "reload"])
def test_the_controls_agree_with_the_figures_on_return(visit, file, way):
    page = visit(file)
    page.select_option("select", label="falling")
    page.locator("[type=text]").press_sequentially("2")
    page.press("[type=range]", "ArrowRight")
    if way == "back":
        page.goto("about:blank")
        page.go_back()
    else:
        page.reload()
    page.wait_for_timeout(200)  # A browser restores the controls after the page has loaded.
    name, at, typed = (page.input_value(x) for x in ("select", "[type=range]", "[type=text]"))
    curve, prevalence = CURVES.curves[name], float(typed) / 100 if typed else None
    assert_shows(page, rw.at_threshold(curve, curve.thresholds[int(at)], prevalence=prevalence))


def test_copied_references_keep_the_numbers_that_the_methods_cite(visit, file):
    page = visit(file)
    copied = page.evaluate(
        """getSelection().selectAllChildren(document.querySelector("ol")), `${getSelection()}`"""
    )
    cited = re.findall(r"(?<=[\[,])\d+(?=[\],])", page.inner_text("section:has(ol)"))
    numbers = [line.partition(". ")[0] for line in copied.strip().splitlines()]
    assert numbers == sorted(set(cited), key=int)
    assert page.evaluate("getComputedStyle(document.querySelector('ol')).listStyleType") == "none"


def test_a_long_forest_comes_in_pieces_that_fit_a_page_and_can_be_read(visit, tmp_path):
    tp, tn = np.random.default_rng(0).integers(20, 45, (2, 60))
    review = rw.meta_analysis(tp=tp, fn=50 - tp, fp=50 - tn, tn=tn, method="normal")
    rw.report(review).save(tmp_path / "review.html")
    sizes = """[...document.querySelectorAll("img.wide")].map(
        x => [x.height, x.height / x.naturalHeight, x.width / x.naturalWidth])"""
    page = visit(tmp_path / "review.html", width=340)
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    assert min(scale for _, _, scale in page.evaluate(sizes)) > 0.5
    page.set_viewport_size({"width": 660, "height": 900})
    page.emulate_media(media="print")
    heights, *scales = np.transpose(page.evaluate(sizes))
    assert len(heights) == 4
    assert heights.max() < 96 * 9
    assert np.min(scales) > 0.7
