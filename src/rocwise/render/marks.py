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
    """The axes and series of a mark, and the number of `bands` in its chart."""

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
def draw_mark(mark: Mark, style: MarkStyle) -> Any:
    """Draw a mark, and return the artist that stands for it in a legend."""
    raise NotImplementedError(type(mark))


@draw_mark.register
def _line(mark: Line, style: MarkStyle) -> Any:
    thin = mark.faint or style.series is None
    return style.ax.plot(
        style.x(mark.x),
        mark.y,
        color=style.colour,
        linestyle=mark.dash or style.pick(_DASHES),
        linewidth=1.0 if thin else 1.7,
        alpha=0.4 if mark.faint else 1,
        zorder=2 if thin else 3,
    )[0]


@draw_mark.register
def _ribbon(mark: Ribbon, style: MarkStyle) -> Any:
    # Many bands at full strength would hide their curves.
    shade = to_rgba(style.colour, (0.08 if mark.faint else 0.17) * min(1, 4 / style.bands))
    return style.ax.fill_between(style.x(mark.x), mark.low, mark.high, facecolor=shade, linewidth=0)


@draw_mark.register
def _region(mark: Region, style: MarkStyle) -> Any:
    shade = to_rgba(style.colour, 0.1 if mark.faint else 0.3)
    return style.ax.fill(style.x(mark.x), mark.y, facecolor=shade, linewidth=0)[0]


@draw_mark.register
def _points(mark: Points, style: MarkStyle) -> Any:
    ax, x, y = style.ax, style.x(mark.x), np.asarray(mark.y, float)
    whisker: dict[str, Any] = {"colors": style.colour, "linewidth": 1.2, "zorder": 4}
    if mark.x_range is not None:
        ax.hlines(y, style.x(mark.x_range[0]), style.x(mark.x_range[1]), **whisker)
    if mark.y_range is not None:
        ax.vlines(x, *mark.y_range, **whisker)
    leftward = style.x(x) > 0.75 * max(ax.get_xlim()) + 0.25 * min(ax.get_xlim())
    for text, *at, left in zip(mark.texts, x, y, leftward, strict=False):
        place: dict[str, Any] = {"ha": "right" if left else "left", "textcoords": "offset points"}
        place |= {"va": "top", "xytext": (-6 if left else 6, -4), "zorder": 6}
        lines = wrapped(text, 1.5, "small")
        ax.annotate(lines, tuple(at), fontsize="small", **place, **as_written())
    return ax.scatter(
        x,
        y,
        s=(10 if mark.faint else 34) * (1 if mark.sizes is None else np.asarray(mark.sizes)),
        marker=style.pick(_SYMBOLS),
        facecolors="none" if mark.hollow else style.colour,
        edgecolors=style.colour,
        linewidths=1.0 if mark.hollow else 0,
        alpha=0.5 if mark.faint else 1,
        zorder=5,
        rasterized=len(x) > 2000,
    )


@draw_mark.register
def _bars(mark: Bars, style: MarkStyle) -> Any:
    return style.ax.stairs(
        mark.base + np.asarray(mark.heights),
        style.x(mark.edges),
        baseline=mark.base,
        fill=True,
        facecolor=to_rgba(style.colour, 0.3),
        edgecolor=style.colour,
        hatch=None if mark.faint else style.pick(_HATCHES),
        linewidth=0.5 if mark.faint else 1.0,
    )


@draw_mark.register
def _rule(mark: Rule, style: MarkStyle) -> Any:
    dotted: dict[str, Any] = {"color": style.colour, "linestyle": "dotted", "linewidth": 1.0}
    if mark.y is not None:
        return style.ax.axhline(mark.y, **dotted)
    return style.ax.axvline(float(style.x(mark.x)), **dotted)


@draw_mark.register
def _heatmap(mark: Heatmap, style: MarkStyle) -> Any:
    shades = np.nan_to_num(np.asarray(mark.shades, float))
    y, x = (np.arange(size + 1) - 0.5 for size in shades.shape)
    for (row, column), shade in np.ndenumerate(shades):
        ink = "white" if shade > 0.6 else "black"
        text = mark.texts[row][column]
        style.ax.text(column, row, text, ha="center", va="center", color=ink, **as_written())
    return style.ax.pcolormesh(x, y, shades, cmap="Blues", vmin=0, vmax=1, edgecolors="white")
