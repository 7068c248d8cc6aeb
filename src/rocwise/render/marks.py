"""Each kind of mark, drawn with matplotlib."""

from dataclasses import dataclass
from functools import singledispatch
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba

from ..view.charts import Bars, Heatmap, Line, Mark, Points, Region, Ribbon, Rule
from .labels import as_written, wrapped

# Okabe and Ito's colours, which colour-blind readers tell apart, and five darker ones. The counts
# of colours, dashes and symbols share no factor, so that a colour returns with another dash.
_COLOURS = (
    *("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#882255", "#999933", "#332288", "#8C510A", "#9955DD"),
)
_DASHES = ("-", (0, (4, 1.5)), (0, (5, 1.2, 1, 1.2)), (0, (1, 1)), (0, (8, 2)))
_SYMBOLS = "os^DvPX"
_HATCHES = ("", "////", "\\\\\\\\", "....", "xxxx")


@dataclass(frozen=True)
class MarkStyle:
    """Where and in which series' style a mark is drawn, and how many `bands` the chart has."""

    ax: Axes
    series: int | None
    complement: bool
    bands: int

    @property
    def colour(self) -> str:
        return "#707070" if self.series is None else self.pick(_COLOURS)

    def pick(self, styles: Any) -> Any:
        return styles[(self.series or 0) % len(styles)]

    def x(self, values: Any) -> Any:
        numbers = np.asarray(values, float)
        return 1 - numbers if self.complement else numbers


@singledispatch
def draw_mark(mark: Mark, pen: MarkStyle) -> Any:
    """Draw a mark, and return the artist that stands for it in a legend."""
    raise NotImplementedError(type(mark))


@draw_mark.register
def _line(mark: Line, pen: MarkStyle) -> Any:
    thin = mark.faint or pen.series is None
    return pen.ax.plot(
        pen.x(mark.x),
        mark.y,
        color=pen.colour,
        linestyle=mark.dash or pen.pick(_DASHES),
        linewidth=1.0 if thin else 1.7,
        alpha=0.4 if mark.faint else 1,
        zorder=2 if thin else 3,
    )[0]


@draw_mark.register
def _ribbon(mark: Ribbon, pen: MarkStyle) -> Any:
    # Many bands at full strength would hide their curves.
    shade = to_rgba(pen.colour, (0.08 if mark.faint else 0.17) * min(1, 4 / pen.bands))
    return pen.ax.fill_between(pen.x(mark.x), mark.low, mark.high, facecolor=shade, linewidth=0)


@draw_mark.register
def _region(mark: Region, pen: MarkStyle) -> Any:
    shade = to_rgba(pen.colour, 0.1 if mark.faint else 0.3)
    return pen.ax.fill(pen.x(mark.x), mark.y, facecolor=shade, linewidth=0)[0]


@draw_mark.register
def _points(mark: Points, pen: MarkStyle) -> Any:
    ax, x, y = pen.ax, pen.x(mark.x), np.asarray(mark.y, float)
    whisker: dict[str, Any] = {"colors": pen.colour, "linewidth": 1.2, "zorder": 4}
    if mark.x_range is not None:
        ax.hlines(y, pen.x(mark.x_range[0]), pen.x(mark.x_range[1]), **whisker)
    if mark.y_range is not None:
        ax.vlines(x, *mark.y_range, **whisker)
    leftward = pen.x(x) > 0.75 * max(ax.get_xlim()) + 0.25 * min(ax.get_xlim())
    for text, *at, left in zip(mark.texts, x, y, leftward, strict=False):
        place: dict[str, Any] = {"ha": "right" if left else "left", "textcoords": "offset points"}
        place |= {"va": "top", "xytext": (-6 if left else 6, -4), "zorder": 6}
        lines = wrapped(text, 1.5, "small")
        ax.annotate(lines, tuple(at), fontsize="small", **place, **as_written())
    return ax.scatter(
        x,
        y,
        s=(10 if mark.faint else 34) * (1 if mark.sizes is None else np.asarray(mark.sizes)),
        marker=pen.pick(_SYMBOLS),
        facecolors="none" if mark.hollow else pen.colour,
        edgecolors=pen.colour,
        linewidths=1.0 if mark.hollow else 0,
        alpha=0.5 if mark.faint else 1,
        zorder=5,
        rasterized=len(x) > 2000,
    )


@draw_mark.register
def _bars(mark: Bars, pen: MarkStyle) -> Any:
    return pen.ax.stairs(
        mark.base + np.asarray(mark.heights),
        pen.x(mark.edges),
        baseline=mark.base,
        fill=True,
        facecolor=to_rgba(pen.colour, 0.3),
        edgecolor=pen.colour,
        hatch=None if mark.faint else pen.pick(_HATCHES),
        linewidth=0.5 if mark.faint else 1.0,
    )


@draw_mark.register
def _rule(mark: Rule, pen: MarkStyle) -> Any:
    style: dict[str, Any] = {"color": pen.colour, "linestyle": "dotted", "linewidth": 1.0}
    if mark.y is not None:
        return pen.ax.axhline(mark.y, **style)
    return pen.ax.axvline(float(pen.x(mark.x)), **style)


@draw_mark.register
def _grid(mark: Heatmap, pen: MarkStyle) -> Any:
    shades = np.nan_to_num(np.asarray(mark.shades, float))
    y, x = (np.arange(size + 1) - 0.5 for size in shades.shape)
    for (row, column), shade in np.ndenumerate(shades):
        ink = "white" if shade > 0.6 else "black"
        text = mark.texts[row][column]
        pen.ax.text(column, row, text, ha="center", va="center", color=ink, **as_written())
    return pen.ax.pcolormesh(x, y, shades, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
