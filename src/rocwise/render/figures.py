"""A chart on matplotlib axes. Importing this module loads matplotlib."""

import io
import math
import warnings
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

import numpy as np
from matplotlib import rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.legend import Legend
from matplotlib.text import Annotation, Text
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter
from matplotlib.transforms import offset_copy

from ..core.errors import InputError
from ..view.charts import Axis, Chart, Heatmap, Panels, Picture, Ribbon, in_parts
from .labels import as_written, has_letters, line_height, text_width, wrapped
from .marks import MarkStyle, draw_mark
from .spacing import SQUEEZE, AxesSpace, at_size, fit_labels, inches, margins
from .text import literal

FORMATS = ("png", "svg", "pdf")
_PROBIT_TICKS = (0.001, 0.01, 0.05, 0.2, 0.5, 0.8, 0.95, 0.99, 0.999)
_LONGEST_BITMAP = 30_000  # pixels
# In inches: the widest line of a row's or a column's name, the rows that one page holds, and
# the part of a legend's entry that is not its text.
_NAME, _PAGE, _HANDLE = 2.4, 8.0, 0.5


@dataclass
class _History:
    """The artists of earlier calls on the same axes, so that a later curve gets its own style."""

    space: AxesSpace
    series: int = 0
    legend: dict[str, weakref.ref[Any]] = field(default_factory=dict)
    artists: list[weakref.ref[Any]] = field(default_factory=list)


@dataclass(frozen=True)
class _Names:
    """An axis's tick labels in lines, and the inches of axis that keep them apart."""

    texts: Sequence[str]
    length: float
    turned: bool = False


_histories: weakref.WeakKeyDictionary[Axes, _History] = weakref.WeakKeyDictionary()


def draw(picture: Picture, ax: Any = None) -> Any:
    """Draw on `ax`, or on a new pyplot figure. Returns the axes: an array of them for panels."""
    with _any_letters():
        if ax is None:
            from matplotlib import pyplot

            return _fill(pyplot.figure(layout="constrained"), picture)
        charts = _charts(picture)
        if isinstance(ax, Axes) and len(charts) > 1:
            return _divide(ax, picture)
        axes = np.ravel(np.asarray(ax, object))
        if len(axes) < len(charts) or not all(isinstance(each, Axes) for each in axes):
            raise InputError(
                f"ax must be {len(charts)} matplotlib Axes. Or leave it out.", argument="ax"
            )
        for chart, each in zip(charts, axes, strict=False):
            _draw_chart(chart, each, inches(each))
        for figure in {each.figure for each in axes}:
            fit_labels(figure, _spaces(figure))
    return ax


def save(picture: Picture, target: str | IO[bytes], kind: str, dpi: int = 300) -> float:
    """Write the picture in one of `FORMATS`, with no window and the same bytes every time.

    Returns its width in inches.
    """
    figure, file = _bare_figure(), io.BytesIO()
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(kind)
    with _any_letters():
        _fill(figure, picture)
        # Where no font here has a label's letters, an SVG leaves them to the fonts of its viewer.
        lettered = all(has_letters(text.get_text()) for text in figure.findobj(Text))
        svg: Any = {"svg.fonttype": "path" if lettered else "none", "svg.hashsalt": "rocwise"}
        dpi = min(dpi, int(_LONGEST_BITMAP / max(figure.get_size_inches())))
        # Journals refuse matplotlib's default Type 3 fonts.
        with rc_context({"pdf.fonttype": 42, **svg}):
            figure.savefig(file, format=kind, dpi=dpi, metadata=undated, bbox_inches="tight")
    # From memory, since matplotlib's own clean-up after a failed write raises another error.
    write = Path(target).write_bytes if isinstance(target, str) else target.write
    write(file.getvalue())
    if not lettered and kind != "svg":
        advice = "Install one for that script, such as Noto Sans CJK, or save it as SVG."
        warnings.warn(f"No font here has all the letters of a figure. {advice}", stacklevel=1)
    return figure.get_figwidth()


def pieces(picture: Picture) -> list[Chart]:
    """A picture as charts that each fit a page: its panels apart, and a long forest in parts."""
    with _any_letters():
        return [
            part
            for chart in _charts(picture)
            for part in in_parts(chart, math.ceil(_row_names(chart).length / _PAGE))
        ]


@contextmanager
def _any_letters() -> Iterator[None]:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from|Matplotlib currently does not")
        yield


def _bare_figure() -> Figure:
    """One with no layout engine, whatever the settings: its axes stay where they are put."""
    return Figure(layout="none")  # type: ignore[arg-type]


def _charts(picture: Picture) -> Sequence[Chart]:
    return picture.charts if isinstance(picture, Panels) else [picture]


def _spaces(figure: Any) -> dict[Axes, AxesSpace]:
    return {ax: _histories[ax].space for ax in figure.axes if ax in _histories}


def _fill(figure: Figure, picture: Picture, scale: float = 1) -> Any:
    """Draw on an empty figure, which takes the size of the axes with their labels around them."""
    charts, rows = _charts(picture), 1
    if isinstance(picture, Panels):
        rows, scale = math.ceil(len(charts) / picture.columns), 0.88 * scale
    grid = figure.add_gridspec(rows, math.ceil(len(charts) / rows))
    axes = [figure.add_subplot(grid[place]) for place in range(len(charts))]
    for chart, ax in zip(charts, axes, strict=True):
        size = scale * np.array((3.9, 3.9) if chart.square else (4.5, 3.25))
        if chart.margin is not None:
            size = np.array((3.4 * scale, np.clip(0.3 * len(chart.margin) + 0.3, 0.9, 6)))
        _draw_chart(chart, ax, size)
    fit_labels(figure, _spaces(figure), exactly=True)
    return np.array(axes) if isinstance(picture, Panels) else axes[0]


def _divide(ax: Axes, picture: Picture) -> Any:
    """Panels in the space of the caller's one pair of axes, placed as on a figure of their own."""
    model, axes = _bare_figure(), []
    for chart, panel in zip(_charts(picture), _fill(model, picture, 0.75), strict=True):
        axes.append(ax.inset_axes(panel.get_position(original=True).bounds))
        _draw_chart(chart, axes[-1], _histories[panel].space.size)
    ax.set_axis_off()
    size = model.get_size_inches()
    _histories[ax] = _History(AxesSpace(size, size))
    fit_labels(ax.figure, _spaces(ax.figure))
    return np.array(axes)


def _draw_chart(chart: Chart, ax: Axes, size: Any) -> None:
    """Draw for axes of `size` inches, or of more where the rows and columns need it."""
    history = _histories.get(ax)
    if history is None or not any(_still_drawn(ref(), ax) for ref in history.artists):
        history = _histories[ax] = _History(AxesSpace(size))
    space = history.space
    columns, rows = _column_names(chart, space.size[0]), _row_names(chart)
    space.widen((columns.length, rows.length), square=chart.square)
    _set_axis(ax, "x", chart.x, space.size[0], columns)
    _set_axis(ax, "y", chart.y, space.size[1], rows)
    earlier = set(ax.texts)
    bands = sum(isinstance(mark, Ribbon) for mark in chart.marks)
    for mark in chart.marks:
        series = None if mark.series is None else mark.series + history.series
        artist = draw_mark(mark, MarkStyle(ax, series, chart.x.complement, bands))
        history.artists.append(weakref.ref(artist))
        if mark.label:
            artist.set_label(literal(mark.label))
            history.legend[literal(mark.label)] = weakref.ref(artist)
    history.series += max((m.series + 1 for m in chart.marks if m.series is not None), default=0)
    for y, text in (chart.margin or {}).items():
        where = ax.get_yaxis_transform()
        ax.text(1.03, y, text, transform=where, va="center", fontsize="small", **as_written())
    for axis, line in ((chart.x, ax.xaxis), (chart.y, ax.yaxis)):
        narrow = axis.scale == "log" and np.ptp(np.log10(line.get_view_interval())) < 2.5
        if narrow and axis.ticks is None:  # powers of ten alone might leave a single tick
            line.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if chart.title:
        ax.set_title(wrapped(chart.title, space.size[0], "medium"), size="medium", **as_written())
    if chart.square:
        ax.set_box_aspect(1)
    else:
        ax.spines[["top", "right"]].set_visible(False)
    with at_size(ax, space.size):
        _separate([text for text in ax.texts if text not in earlier])
        _add_legend(ax, chart, history)
        space.margins = margins(ax)


def _row_names(chart: Chart) -> _Names:
    size = rcParams["ytick.labelsize"]
    return _stacked([wrapped(name, _NAME, size) for name in (chart.y.ticks or {}).values()], size)


def _column_names(chart: Chart, width: float) -> _Names:
    """Level where their words fit side by side in a few lines, and else turned upright."""
    size, names = rcParams["xtick.labelsize"], list((chart.x.ticks or {}).values())
    cells = {
        x for mark in chart.marks if isinstance(mark, Heatmap) for row in mark.texts for x in row
    }
    least = len(names) * max((text_width(x, "medium") + 0.1 for x in cells), default=0)
    slot = min(_NAME, SQUEEZE * max(width, least) / max(len(names), 1) - 0.05)
    if all(text_width(word, size) <= slot for name in names for word in literal(name).split()):
        level = [wrapped(name, slot, size) for name in names]
        if all(text.count("\n") < 5 for text in level):
            return _Names(level, least)
    upright = _stacked([wrapped(name, _NAME, size) for name in names], size)
    return _Names(upright.texts, max(upright.length, least), turned=True)


def _stacked(texts: Sequence[str], size: Any) -> _Names:
    lines = max((text.count("\n") + 1 for text in texts), default=0)
    return _Names(texts, len(texts) * (0.25 + lines) * line_height(size))


def _separate(texts: Sequence[Text]) -> None:
    """Move each text beside a point down until it covers none of those before it."""
    boxes: list[Any] = []
    for note in (text for text in texts if isinstance(text, Annotation)):
        while note.get_window_extent().count_overlaps(boxes):
            note.xyann = note.xyann[0], note.xyann[1] - 4
        boxes.append(note.get_window_extent())


def _still_drawn(artist: Any, ax: Axes) -> bool:
    return artist is not None and artist in ax.get_children()


def _set_axis(ax: Axes, which: str, axis: Axis, length: float, names: _Names) -> None:
    line = ax.xaxis if which == "x" else ax.yaxis
    line.set_label_text(wrapped(axis.label, length, line.label.get_fontsize()), **as_written())
    if axis.scale != "linear":
        _set_scale(ax, which, axis.scale)
    if axis.ticks is not None:
        turned: Any = {"rotation": 90, "multialignment": "right"} if names.turned else {}
        line.set_ticks(list(axis.ticks), names.texts, **turned, **as_written())
    if axis.limits is not None:
        start, end = (1 - limit if axis.complement else limit for limit in axis.limits)
        # A little room keeps a curve that runs along an edge from hiding under the frame.
        pad = 0.015 * (end - start) if axis.scale == "linear" and axis.ticks is None else 0
        ax.set(**{f"{which}lim": (start - pad, end + pad)})


def _set_scale(ax: Axes, which: str, scale: str) -> None:
    line, set_scale = (ax.xaxis, ax.set_xscale) if which == "x" else (ax.yaxis, ax.set_yscale)
    if scale == "log":
        set_scale("log")
    else:
        from scipy.special import ndtr, ndtri

        set_scale("function", functions=(lambda p: ndtri(np.clip(p, 1e-9, 1 - 1e-9)), ndtr))
        line.set_ticks(_PROBIT_TICKS)
    line.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    line.set_minor_formatter(NullFormatter())


def _add_legend(ax: Axes, chart: Chart, history: _History) -> None:
    # The caller's own labelled artists stay in it. Ours are named one by one, since matplotlib
    # would leave out a label that starts with an underscore.
    theirs = dict(zip(*reversed(ax.get_legend_handles_labels()), strict=True))
    ours = {label: artist for label, ref in history.legend.items() if (artist := ref())}
    entries = {label: artist for label, artist in theirs.items() if label not in ours} | ours
    if not entries:
        return
    if chart.legend != "below":
        texts = [wrapped(x, SQUEEZE * inches(ax)[0] - _HANDLE, "small") for x in entries]
        box = _legend(ax, entries, texts, loc=chart.legend).get_window_extent()
        curves = [line for line in ax.lines if line in entries.values()]
        paths = (line.get_transform().transform_path(line.get_path()) for line in curves)
        hides = any(path.intersects_bbox(box, filled=False) for path in paths)
        if np.prod(np.divide(box.size, ax.bbox.size)) <= (0.12 if hides else 0.25):
            return
    texts = [wrapped(x, max(inches(ax)[0] - _HANDLE, 1.5), "small") for x in entries]
    widest = max(text_width(text, "small") for text in texts) + _HANDLE
    # Beneath the x axis's labels by a fixed distance, whatever height the axes come to have.
    axis = ax.xaxis.get_tightbbox() or ax.bbox
    depth = max(ax.bbox.y0 - axis.y0, 0) / ax.figure.dpi
    _legend(
        ax,
        entries,
        texts,
        loc="upper center",
        ncols=max(int(inches(ax)[0] / widest), 1),
        bbox_to_anchor=(0.5, 0),
        bbox_transform=offset_copy(ax.transAxes, ax.figure, y=-depth),  # type: ignore[arg-type]
    )


def _legend(ax: Axes, entries: dict[str, Any], texts: Sequence[str], **place: Any) -> Legend:
    legend = ax.legend(
        entries.values(),
        ["entry"] * len(entries),
        fontsize="small",
        handlelength=2.6,
        columnspacing=0.8,
        edgecolor="none",
        framealpha=0.85,
        **place,
    )
    for text, label in zip(legend.get_texts(), texts, strict=True):
        text.set(text=label, **as_written())
    return legend
