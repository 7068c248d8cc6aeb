"""Colours that suit the caller's axes: their cycle, and their background."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib import rcParams, rcParamsDefault
from matplotlib.axes import Axes
from matplotlib.colors import to_hex, to_rgb, to_rgba

# Okabe and Ito's colours, which colour-blind readers tell apart, and five darker ones.
_OWN = (
    *("#0072B2", "#D55E00", "#009E73", "#000000", "#CC79A7", "#E69F00", "#56B4E9"),
    *("#882255", "#999933", "#332288", "#8C510A", "#9955DD"),
)
_GREY = "#707070"
_LEAST_CONTRAST = 3  # WCAG's ratio for graphics


def series_colours(ax: Axes, first: int, count: int, chosen: Sequence[Any]) -> list[Any]:
    """The colours of `count` series that follow `first` others on these axes.

    They are those `chosen`, or else the next of the axes' cycle. Where that is matplotlib's
    default, whose red and green many readers confuse, they are rocwise's own.
    """
    if chosen:
        return [chosen[place % len(chosen)] for place in range(count)]
    probes = [ax.plot([], [])[0] for _ in range(count)]  # the public way to read a cycle
    cycled = [probe.get_color() for probe in probes]
    for probe in probes:
        probe.remove()
    default = rcParamsDefault["axes.prop_cycle"].by_key()["color"]
    if not all(isinstance(colour, str | tuple) and colour in default for colour in cycled):
        return cycled
    return [_visible(_OWN[(first + place) % len(_OWN)], ax) for place in range(count)]


def grey(ax: Axes) -> Any:
    """The colour of what belongs to no series."""
    return _visible(_GREY, ax)


def background(place: Any) -> Any:
    """The colour that shows behind what is drawn on a figure or on axes."""
    colour: Any = "white"
    layers = place.figure.figure, place.figure, place
    for layer in dict.fromkeys(x for x in layers if getattr(x, "axison", True)):
        *paint, alpha = to_rgba(layer.patch.get_facecolor())
        colour = mixed(paint, colour, alpha)
    return colour


def ink(ground: Any) -> Any:
    """The colour of text on `ground`: the caller's own, if it can be read there."""
    own = rcParams["text.color"]
    if _contrast(own, ground) >= 4.5:
        return own
    return max("black", "white", key=lambda colour: _contrast(colour, ground))


def mixed(colour: Any, ground: Any, share: float) -> Any:
    """What `colour` looks like over `ground`, at an opacity of `share`."""
    return tuple(share * np.array(to_rgb(colour)) + (1 - share) * np.array(to_rgb(ground)))


def _visible(colour: str, ax: Axes) -> str:
    """The colour, lightened as far as a dark background needs. Black becomes white there."""
    ground = background(ax)
    if _contrast("black", ground) > _contrast("white", ground):
        return colour
    shares = np.linspace(1, 0, 11) if any(to_rgb(colour)) else ()
    tints = (to_hex(mixed(colour, "white", share)) for share in shares)
    return next((x for x in tints if _contrast(x, ground) >= _LEAST_CONTRAST), "#ffffff")


def _contrast(first: Any, second: Any) -> float:
    """WCAG 2's ratio of relative luminances, from 1 to 21."""
    rgb = np.array([to_rgb(first), to_rgb(second)])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    darker, lighter = np.sort(linear @ (0.2126, 0.7152, 0.0722)) + 0.05
    return float(lighter / darker)
