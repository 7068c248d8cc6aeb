"""A picture on a matplotlib figure, or in a file. Importing this module loads matplotlib."""

import io
import math
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from ..core.errors import InputError
from ..core.messages import Given, either
from ..view.charts import Chart, Panels, Picture, charts_of, in_parts
from .axes import draw_chart, least_height, reserve, spaces
from .labels import as_written, has_letters, wrapped
from .spacing import fit_labels, inches
from .style import Style

DPI = 300
_LONGEST_BITMAP = 30_000  # pixels
# In inches: the rows that one page holds, the least side of axes, and what counts as no length.
_PAGE, _SMALLEST, _SLACK = 8.0, 0.8, 0.02
_USUAL = (4.5, 3.25)  # inches of axes that are not square
_SIZES = ("axes.labelsize", "xtick.labelsize", "ytick.labelsize")


def draw(picture: Picture, ax: Any = None, **options: Any) -> Any:
    """Draw on `ax`, or on a new pyplot figure. Returns the axes: an array of them for panels."""
    style = Style.of(options)
    picture = style.worded(picture)
    with _lettering(style):
        if ax is None:
            from matplotlib import pyplot

            return _sized(pyplot.figure(layout="constrained", dpi=style.dpi), picture, style)
        if fixed := [Given(name) for name in ("size", "dpi") if getattr(style, name)]:
            remedy = "Set that on their figure, or leave the axes out."
            raise InputError(either(fixed, "and"), f" cannot apply to your own axes. {remedy}")
        charts = charts_of(picture)
        if isinstance(ax, Axes) and len(charts) > 1:
            return _divide(ax, picture, style)
        axes = np.ravel(np.asarray(ax, object))
        if len(axes) < len(charts) or not all(isinstance(each, Axes) for each in axes):
            raise InputError(
                f"ax must be {len(charts)} matplotlib Axes. Or leave it out.", argument="ax"
            )
        for chart, each in zip(charts, axes, strict=False):
            draw_chart(chart, each, inches(each), style)
        _entitle(axes[0].figure, picture)
        for figure in {each.figure for each in axes}:
            fit_labels(figure, spaces(figure))
    return ax


def save(
    picture: Picture, target: str | IO[bytes], kind: str, outlined: bool = False, **options: Any
) -> float:
    """Write the picture, with no window and the same bytes every time. Returns its inches across.

    Args:
        kind: "png", "tiff", "svg", "pdf" or "eps".
        outlined: Whether an SVG has its letters as shapes, which look the same everywhere, in
            place of text that can be edited.
        options: The style.
    """
    style, figure, file = Style.of(options), _bare_figure(), io.BytesIO()
    with _lettering(style):
        _sized(figure, style.worded(picture), style, opaque=kind == "eps")
        # Where no font here has a label's letters, an SVG leaves them to the fonts of its viewer.
        lettered = all(has_letters(text.get_text()) for text in figure.findobj(Text))
        dpi = min(style.dpi or DPI, int(_LONGEST_BITMAP / max(figure.get_size_inches())))
        settings: Any = {
            "svg.fonttype": "path" if outlined and lettered else "none",
            "svg.hashsalt": "rocwise",
            "pdf.fonttype": 42,  # journals refuse matplotlib's default Type 3 fonts
            "ps.fonttype": 42,
            "savefig.bbox": "standard" if style.size else "tight",
        }
        undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
        with rc_context(settings):
            figure.savefig(file, format=kind.replace("tiff", "png"), dpi=dpi, metadata=undated)
    content = _as_tiff(file, dpi) if kind == "tiff" else file.getvalue()
    if kind == "eps":
        content = re.sub(rb"%%CreationDate: .*\n", b"", content, count=1)
    # From memory, since matplotlib's own clean-up after a failed write raises another error.
    (Path(target).write_bytes if isinstance(target, str) else target.write)(content)
    if not lettered and kind != "svg":
        advice = "Install one for that script, such as Noto Sans CJK, or save it as SVG."
        warnings.warn(f"No font here has all the letters of a figure. {advice}", stacklevel=1)
    return figure.get_figwidth()


def pieces(picture: Picture, **options: Any) -> list[Chart]:
    """A picture as charts that each fit a page: its panels apart, and a long forest in parts."""
    charts = charts_of(picture)
    if len(charts) > 1:
        charts = [x if x.square else _as_panel(x) for x in charts]
    with _lettering(Style.of(options)):
        return [
            part
            for chart in charts
            for part in in_parts(chart, math.ceil(least_height(chart) / _PAGE))
        ]


def _as_panel(chart: Chart) -> Chart:
    """The chart smaller, so that it shares the width of a page with its letters still legible."""
    across, up = chart.size or _USUAL
    scale = 0.8 if chart.size else 0.73
    return replace(chart, size=(scale * across, scale * up))


@contextmanager
def _lettering(style: Style) -> Iterator[None]:
    """Draw in the style's font, and say nothing yet of letters that it lacks."""
    settings: Any = {"font.family": [style.font, "DejaVu Sans"]} if style.font else {}
    if style.font_size:
        settings |= {"font.size": style.font_size, **dict.fromkeys(_SIZES, "medium")}
    with rc_context(settings) if settings else nullcontext(), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _as_tiff(png: IO[bytes], dpi: int) -> bytes:
    """In RGB with no alpha channel, and compressed without loss, as journals ask."""
    from PIL.PngImagePlugin import PngImageFile

    file = io.BytesIO()
    png.seek(0)
    PngImageFile(png).convert("RGB").save(file, "TIFF", compression="tiff_lzw", dpi=(dpi, dpi))
    return file.getvalue()


def _bare_figure() -> Figure:
    """One with no layout engine, whatever the settings: its axes stay where they are put."""
    return Figure(layout="none")  # type: ignore[arg-type]


def _grid(picture: Picture) -> Any:
    """The numbers of columns and of rows."""
    count = len(charts_of(picture))
    rows = math.ceil(count / picture.columns) if isinstance(picture, Panels) else 1
    return np.array([math.ceil(count / rows), rows])


def _axes_sizes(picture: Picture) -> Any:
    """The inches that each chart's axes have by default."""

    def size(chart: Chart) -> tuple[float, float]:
        if chart.margin is not None:
            return 3.4 * scale, np.clip(0.3 * len(chart.margin) + 0.3, 0.9, 6)
        across, up = chart.size or ((3.9, 3.9) if chart.square else _USUAL)
        return across * scale, up * scale

    scale = 0.88 if isinstance(picture, Panels) else 1
    return np.array([size(chart) for chart in charts_of(picture)])


def _fill(figure: Figure, picture: Picture, sizes: Any, style: Style, opaque: bool = False) -> Any:
    """Draw on an empty figure, which takes the size of the axes with their labels around them."""
    grid = figure.add_gridspec(*map(int, _grid(picture)[::-1]))
    axes = [figure.add_subplot(grid[place]) for place in range(len(sizes))]
    for chart, ax, size in zip(charts_of(picture), axes, sizes, strict=True):
        draw_chart(chart, ax, size, style, opaque)
    _entitle(figure, picture, _grid(picture)[0] * sizes[:, 0].max())
    fit_labels(figure, spaces(figure), exactly=True)
    return np.array(axes) if isinstance(picture, Panels) else axes[0]


def _sized(figure: Figure, picture: Picture, style: Style, opaque: bool = False) -> Any:
    """The same at the style's size: the axes get what their labels leave of it."""
    sizes, stated = _axes_sizes(picture), len(style.size)
    if stated == 1 and isinstance(picture, Panels):  # rather more rows than panels too narrow
        room = int(style.size[0] / (0.75 * sizes[:, 0].max()))
        picture = replace(picture, columns=int(np.clip(room, 1, picture.columns)))
    axes = _fill(figure, picture, sizes, style, opaque)
    if not stated:
        return axes
    square = all(chart.square for chart in charts_of(picture))
    # Labels wrap anew at each size, so it takes some tries. The later ones only shrink.
    for attempt in range(6):
        spare = (style.size - figure.get_size_inches()[:stated]) / _grid(picture)[:stated]
        spare = spare.min(keepdims=True) if square else spare
        spare = np.minimum(spare, 0) if attempt > 1 else spare
        largest = sizes.max(axis=0)[: len(spare)]
        factors = np.maximum(largest + spare, _SMALLEST) / largest
        if np.abs(largest * (factors - 1)).max() < _SLACK / 2:
            break
        sizes = sizes * factors
        figure.clear()
        axes = _fill(figure, picture, sizes, style, opaque)
    needed = figure.get_size_inches()
    wanted = np.r_[style.size, needed[stated:]]
    if (short := needed > wanted + _SLACK * _grid(picture)).any():
        wanted = np.where(short, needed, wanted)
        warnings.warn(
            "A figure's labels do not fit the size that was asked for, so it is {:.1f} by {:.1f} "
            "inches. Choose a smaller font size, or shorter labels.".format(*wanted),
            stacklevel=1,
        )
    figure.set_size_inches(*wanted)
    return axes


def _entitle(figure: Any, picture: Picture, width: float = math.inf) -> None:
    if isinstance(picture, Panels) and picture.title:
        figure.suptitle(wrapped(picture.title, width, "large"), size="large", **as_written())


def _divide(ax: Axes, picture: Picture, style: Style) -> Any:
    """Panels in the space of the caller's one pair of axes, placed as on a figure of their own."""
    model, axes = _bare_figure(), []
    panels = _fill(model, picture, 0.75 * _axes_sizes(picture), style)
    for chart, panel in zip(charts_of(picture), panels, strict=True):
        axes.append(ax.inset_axes(panel.get_position(original=True).bounds))
        draw_chart(chart, axes[-1], spaces(model)[panel].size, style)
    ax.set_axis_off()
    if title := model.get_suptitle():
        look = {"transform": ax.transAxes, "size": "large", **as_written()}
        ax.text(0.5, 0.98, title, ha="center", va="top", **look)
    reserve(ax, model.get_size_inches())
    fit_labels(ax.figure, spaces(ax.figure))
    return np.array(axes)
