"""Room for labels: a figure grows around its axes, which keep their size in inches."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.gridspec import GridSpec

from .labels import line_height

# The share of their size that axes may be left with before their figure grows instead.
SQUEEZE = 0.85
_PAD = 0.06


@dataclass
class AxesSpace:
    """The space that one pair of axes needs, in inches across and up.

    Attributes:
        size: The size for which its labels were wrapped.
        least: The smallest size that keeps its rows and columns apart.
        margins: The extent of its labels: left and down, then right and up.
    """

    size: Any
    least: Any = (0.0, 0.0)
    margins: Any = field(default_factory=lambda: np.zeros((2, 2)))

    def widen(self, least: tuple[float, float], *, square: bool) -> None:
        """Raise the smallest size to `least`, and the size with it."""
        self.least = np.maximum(self.least, max(least) if square else least)
        self.size = np.maximum(min(self.size) if square else self.size, self.least)


def inches(ax: Axes) -> Any:
    """The width and height of the space that the axes have."""
    return np.multiply(ax.get_position(original=True).size, ax.figure.bbox.size) / ax.figure.dpi


def margins(ax: Axes) -> Any:
    """The `AxesSpace.margins` of the axes as they are."""
    outer = ax.get_tightbbox(for_layout_only=True) or ax.bbox
    return (
        np.maximum(np.subtract([ax.bbox.min, outer.max], [outer.min, ax.bbox.max]), 0)
        / ax.figure.dpi
    )


@contextmanager
def at_size(ax: Axes, size: Any) -> Iterator[None]:
    """Give the axes a size for as long as their labels are measured."""
    place, laid_out, locator = ax.get_position(True), ax.get_in_layout(), ax.get_axes_locator()
    ax.set_axes_locator(None)  # type: ignore[arg-type]
    width, height = size * ax.figure.dpi / ax.figure.bbox.size
    ax.set_position((0, 0, width, height))
    ax.apply_aspect()
    try:
        yield
    finally:
        ax.set_position(place)
        ax.set(in_layout=laid_out, axes_locator=locator)


def fit_labels(figure: Any, spaces: Mapping[Axes, AxesSpace], *, exactly: bool = False) -> None:
    """Move the axes apart and enlarge the figure, if labels would be cut off or covered.

    Axes that were placed by hand, or on several grids, stay as they are.

    Args:
        figure: The figure, which may hold other axes than those of `spaces`.
        spaces: The space that each pair of axes needs.
        exactly: Give the figure the size that is needed, even where it has more.
    """
    grids = {ax.get_gridspec() for ax in figure.axes}
    grid: Any = grids.pop() if spaces else None
    if grids or not isinstance(figure, Figure):
        return
    if not isinstance(grid, GridSpec) or grid.locally_modified_subplot_params():
        return
    others = [margins(ax) for ax in figure.axes if ax not in spaces and ax.has_data()]
    reach = np.max([*others, *(x.margins for x in spaces.values())], axis=0)
    before, after = 1.03 * reach + _PAD  # letters are a little wider at some resolutions
    # The lengths below are those of all the columns together, and of all the rows.
    wanted = np.max([x.size / _share(ax) for ax, x in spaces.items()], axis=0)
    least = np.max(
        [np.maximum(SQUEEZE * x.size, x.least) / _share(ax) for ax, x in spaces.items()], axis=0
    )
    size, cells, now = (
        figure.get_size_inches(),
        np.array([grid.ncols, grid.nrows]),
        figure.subplotpars,
    )
    start, end = size * (now.left, now.bottom), size * (1 - now.right, 1 - now.top)
    space = np.array([now.wspace, now.hspace])
    plotted = (size - start - end) / (1 + space * (cells - 1) / cells)
    gap = before + after
    apart = (cells == 1) | (space * plotted / cells >= reach.sum(axis=0))
    fits = apart & (start >= reach[0]) & (end >= reach[1]) & (plotted >= least)
    if fits.all() and not exactly:
        return
    if title := figure.get_suptitle():
        after[1] += 0.2 + line_height("large") * (title.count("\n") + 1)
    labelled = before + after + gap * (cells - 1)
    plotted = np.where(exactly | (size - labelled < least), wanted, size - labelled)
    size = np.where(plotted == wanted, wanted + labelled, size)
    figure.set_size_inches(*size)
    # A layout engine starts from these places too, and refines them when the figure is drawn.
    now.update(*before / size, *(1 - after / size), *gap * cells / plotted)
    for ax in figure.axes:
        ax.set_subplotspec(ax.get_subplotspec())  # type: ignore[arg-type]


def _share(ax: Any) -> Any:
    """The axes' part of the width of all columns, and of the height of all rows."""
    grid, cell = ax.get_gridspec(), ax.get_subplotspec()
    spans = (grid.get_width_ratios(), cell.colspan), (grid.get_height_ratios(), cell.rowspan)
    return np.array([np.take(ratios, span).sum() / np.sum(ratios) for ratios, span in spans])
