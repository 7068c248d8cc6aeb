"""One style at every door, the caller's colours, and the files that journals ask for."""

import re
from pathlib import Path

import matplotlib as mpl
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex, to_rgb
from matplotlib.figure import Figure
from PIL import Image

import rocwise as rw
from rocwise.analyses.plans import FigureStyle
from rocwise.analyses.registry import ANALYSES, analysis_named
from rocwise.analyses.source import DataSource
from rocwise.cli.outputs import Output
from rocwise.render.style import Style, StyleOptions
from rocwise.reporting import save_plot

DATA = rw.breast_cancer()
NAMES = ("radius", "texture", "smoothness", "concavity")
CURVES = [rw.roc("diagnosis", name, data=DATA, positive="malignant") for name in NAMES]
A, B = CURVES[:2]
ROC = ("roc", "--example", "--truth", "diagnosis", "--positive", "malignant", "--score", "radius")


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    yield
    pyplot.close("all")


def colours(ax):
    return [to_hex(line.get_color()) for line in ax.get_legend().get_lines()]


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_the_callers_cycle_is_followed_and_goes_on_after_the_plot():
    with mpl.rc_context({"axes.prop_cycle": mpl.cycler(color=["#111111", "#aa0000"])}):
        assert colours(rw.plot(A, B)) == ["#111111", "#aa0000"]
    ax = Figure().subplots()
    ax.set_prop_cycle(color=["red", "blue", "lime", "cyan"])
    ax.plot([0, 1])
    assert colours(B.plot(A.plot(ax))) == ["#0000ff", "#00ff00"]
    assert ax.plot([0, 1])[0].get_color() == "cyan"


@pytest.mark.parametrize("how", ["style", "axes", "figure"])
def test_every_curve_and_its_name_show_on_a_dark_background(how):
    with pyplot.style.context("dark_background" if how == "style" else {}):
        ax = Figure(facecolor="black").subplots()
        ax.set_facecolor("none" if how == "figure" else "black")
        rw.plot(*CURVES * 3, ax=ax)
    drawn = [line.get_color() for line in ax.lines] + [x.get_color() for x in ax.get_legend().texts]
    assert min(np.dot(to_rgb(colour), (0.3, 0.59, 0.11)) for colour in drawn) > 0.3
    assert to_hex(ax.get_legend().get_frame().get_facecolor()) == "#000000"


def test_a_colour_and_a_label_belong_to_the_call_that_gives_them():
    ax = A.plot(kind="band", color=(1, 0, 0), label="$mine$")
    rw.plot(B, CURVES[2], ax=ax, color=["navy", "#00ff00"], label=["_second"])
    assert colours(ax) == ["#ff0000", "#000080", "#00ff00"]
    assert legend(ax) == ["$mine$", "_second", f"smoothness: AUC {CURVES[2].auc}"]
    assert to_hex(ax.collections[0].get_facecolor()[0]) == "#ff0000"


@pytest.mark.parametrize("own_axes", [False, True])
def test_words_and_fonts_reach_all_the_text_and_change_no_setting(own_axes):
    settings, ax = mpl.rcParams.copy(), Figure().subplots() if own_axes else None
    words = {"title": "T", "x_label": "X", "y_label": "Y"}
    ax = A.plot(ax, x_axis="specificity", font="dejavu serif", font_size=7, **words)
    ax.figure.draw_without_rendering()
    assert (ax.get_title(), ax.get_xlabel(), ax.get_ylabel()) == ("T", "X", "Y")
    texts = [ax.title, ax.xaxis.label, ax.yaxis.label, *ax.get_xticklabels(), *ax.get_yticklabels()]
    assert {(x.get_fontname(), x.get_fontsize()) for x in texts} == {("DejaVu Serif", 7)}
    assert ax.get_legend().texts[0].get_fontname() == "DejaVu Serif"
    assert mpl.rcParams == settings


def test_the_legend_goes_where_it_is_told():
    assert A.plot(legend="none").get_legend() is A.plot(legend=False).get_legend() is None
    for place, inside in (("upper left", True), ("below", False)):
        ax = rw.plot(*CURVES, legend=place)  # at the upper left it hides the curves
        ax.figure.draw_without_rendering()
        box = ax.get_legend().get_window_extent()
        assert box.y0 > ax.bbox.intervaly.mean() if inside else box.y1 < ax.bbox.y0


def test_panels_share_one_title():
    curves = rw.roc_curves("diagnosis", NAMES[:2], data=DATA, positive="malignant")
    axes = curves.plot(kind="threshold", title="Both")
    figure = axes[0].figure
    figure.draw_without_rendering()
    assert figure.get_suptitle() == "Both"
    assert figure.texts[0].get_window_extent().y0 > axes[0].bbox.y1


@pytest.mark.parametrize(
    ("size", "inches"), [("85mm", [3.346]), ("17 x 10 cm", [6.693, 3.937]), ((4, 6), [4, 6])]
)
@pytest.mark.parametrize("kind", ["curve", "threshold"])
@pytest.mark.filterwarnings("error")
def test_a_file_has_the_size_asked_for_and_cuts_nothing_off(size, inches, kind):
    curves = rw.roc_curves("diagnosis", NAMES[:1], data=DATA, positive="malignant")
    save_plot("a.png", curves, kind=kind, size=size, dpi=100, font_size=8, title="Title")
    image = Image.open("a.png")
    assert image.size[: len(inches)] == pytest.approx(100 * np.array(inches), abs=1)
    ink = np.asarray(image.convert("L")) < 128
    assert ink.sum() == ink[2:-2, 2:-2].sum()
    assert max(np.ptp(np.nonzero(ink), axis=1) / ink.shape) > 0.93


@pytest.mark.filterwarnings("error")
def test_panels_stack_where_the_width_is_that_of_one():
    curves = rw.roc_curves("diagnosis", NAMES[:2], data=DATA, positive="malignant")
    upper, lower = curves.plot(kind="threshold", size=3.5)
    assert upper.figure.get_figwidth() == 3.5
    assert upper.get_position().y0 > lower.get_position().y1


def test_a_size_too_small_for_the_labels_gives_way_and_says_so():
    with pytest.warns(UserWarning, match="do not fit the size"):
        assert rw.plot(*CURVES, size=(2, 2)).figure.get_figheight() > 2


def test_tiff_is_compressed_rgb_with_the_pixels_of_png():
    for name in ("a.TIF", "a.png"):
        save_plot(name, A, dpi=120)
    tiff = Image.open("a.TIF")
    assert (tiff.format, tiff.mode, tiff.info["compression"]) == ("TIFF", "RGB", "tiff_lzw")
    assert tiff.info["dpi"] == (120, 120)
    assert tiff.tobytes() == Image.open("a.png").convert("RGB").tobytes()


def test_text_stays_text_in_vector_files_and_their_bytes_repeat(caplog):
    files = {}
    for kind in ("svg", "pdf", "eps"):
        for name in "ab":
            save_plot(f"{name}.{kind}", A, B, kind="band")
        files[kind] = Path(f"a.{kind}").read_bytes()
        assert files[kind] == Path(f"b.{kind}").read_bytes()
    assert b">Sensitivity</text>" in files["svg"]
    assert b"/FontFile2" in files["pdf"]
    assert b"/FontType 42" in files["eps"]
    assert b"CreationDate" not in files["eps"]
    # EPS has no transparency, so a band must be pale in itself: 17% of #0072B2 over white.
    assert b"0.83 0.906 0.949 setrgbcolor" in files["eps"]
    assert "transparency" not in caplog.text


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"colour": "red"}, "no 'colour'. Give color="),
        ({"color": ["red", "rde"]}, "color is 'rde'"),
        ({"font": "DejaVu Serf"}, "No such font is installed.*'DejaVu Serif'"),
        ({"font_size": 0}, "from 4 to 48"),
        ({"size": 85}, "size='85mm'"),
        ({"size": (3, 3, 3)}, "width and height"),
        ({"dpi": 1e6}, "from 10 to 2400"),
        ({"legend": "left"}, "'upper left'"),
        ({"title": 3}, "Give text"),
        ({"label": ["a", "b"]}, "radius: AUC.*Give at most 1"),
        ({"dpi": 100, "ax": Figure().subplots()}, "dpi= cannot apply to your own axes"),
    ],
)
def test_a_style_that_cannot_be_drawn_is_refused(style, message):
    with pytest.raises(rw.InputError, match=message):
        A.plot(**style)


def test_python_the_command_and_a_plan_draw_the_same_file(cli):
    style = {"title": "T", "x_label": "X", "y_label": "Y", "legend": "below", "color": "#aa0000"}
    style |= {"font": "serif", "font_size": 8, "size": "85mm", "dpi": 60, "x_axis": "specificity"}
    words = [x for name, value in style.items() for x in (f"--{name.replace('_', '-')}", value)]
    cli(*ROC, *words, "--legend-label", "L", "--plot", "command.png", "--save-plan", "a.toml")
    cli("run", "a.toml", "--plot", "plan.png")
    save_plot("findings.png", rw.run("a.toml"))
    save_plot("python.png", A, label="L", **style)
    assert len({file.read_bytes() for file in Path().glob("*.png")}) == 1
    assert len([*Path().glob("*.png")]) == 4
    cli("run", "a.toml", "--plot", "other.png", "--dpi", 120)
    assert Image.open("other.png").width == pytest.approx(120 * 85 / 25.4, abs=1)


def test_the_style_reaches_every_figure_of_a_report(cli):
    style = (
        "--color",
        "#aa0000",
        "--color",
        "#00aa00",
        "--font",
        "DejaVu Serif",
        "--title",
        "Mine",
    )
    files = ("--figures", "f", "--figure-format", "svg", "--save-plan", "a.toml")
    assert cli(*ROC, *style, "--x-axis", "specificity", *files).code == 0
    drawn = {file.name: file.read_text("utf-8") for file in Path("f").iterdir()}
    assert all("#aa0000" in x and "DejaVu Serif" in x and "Mine" not in x for x in drawn.values())
    assert ">Specificity</text>" in drawn["figure-1-band.svg"]
    planned = rw.report(rw.run("a.toml"))
    assert planned.document.title == "Mine"
    assert {x.name: x.read_text("utf-8") for x in planned.save_figures("g", formats="svg")} == drawn
    red, plain = (rw.report(rw.partial_auc(A), **x).to_html() for x in ({"color": "red"}, {}))
    assert red != plain
    assert re.sub('data:[^"]*', "", red) == re.sub('data:[^"]*', "", plain)


@pytest.mark.parametrize(
    "words",
    [
        "--font serif",
        "--font serif -o a.xlsx",
        "--x-label X -o a.html",
        "--figure-format eps -o a.html",
        "--figure-format gif --figures f",
        "--color rde --plot a.png",
        "--color rde --save-plan a.toml",
    ],
)
def test_the_command_ignores_no_option_of_a_figure(cli, words):
    run = cli(*ROC, *words.split())
    assert run.code == 2
    assert re.search(r"--plot FILE|--figures|'gif'|'rde'", run.err)
    assert not list(Path().iterdir())


def test_a_report_refuses_the_words_of_one_figure():
    with pytest.raises(rw.InputError, match="x_label= cannot apply to all the figures"):
        rw.report(A, x_label="X")


def test_every_door_has_the_same_options_and_no_analysis_takes_their_names():
    keywords = {name.removeprefix("legend_") for name in FigureStyle.options} - {"kind", "x_axis"}
    assert keywords == set(StyleOptions.__annotations__) == set(Style.__annotations__)
    for name in ANALYSES:
        own = {*analysis_named(name).options, *DataSource.options}
        assert not own & {*FigureStyle.options, *Output.options}, name
