"""A diagram of the flow of participants, as STARD 2015 asks for."""

from collections.abc import Sequence
from dataclasses import dataclass

from .charts import Axis, Chart, Mark


@dataclass(frozen=True)
class Step:
    """A box with a count.

    Attributes:
        next: The boxes that its arrows lead to, side by side.
        excluded: The counts and reasons of those who reach none of them, for a box at the side.
        exclusion: That box's heading.
    """

    count: float
    label: str
    next: Sequence["Step"] = ()
    excluded: Sequence[tuple[float, str]] = ()
    exclusion: str = "Excluded"


@dataclass(frozen=True, eq=False)
class Flowchart(Mark):
    """The boxes and arrows that follow from a first step. It has its chart to itself."""

    first: Step


def flow_chart(first: Step, caption: str) -> Chart:
    """The diagram that begins with `first`."""
    return Chart(Axis(""), Axis(""), [Flowchart(first, series=None)], caption=caption, framed=False)
