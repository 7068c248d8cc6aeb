"""Groups of options that subcommands share. Each spells the library's argument of that name."""

from dataclasses import dataclass
from typing import Annotated, Any

import typer

from ..core.options import RESAMPLES


def option(text: str, panel: str | None = None, metavar: str | None = None, *names: str) -> Any:
    """A Typer option with its help, and the panel of the help that it stands in."""
    return typer.Option(*names, help=text, rich_help_panel=panel, metavar=metavar)


def column(text: str, panel: str | None = "Columns") -> Any:
    """An option that names a column."""
    return option(text, panel, "COLUMN")


def given(**arguments: Any) -> dict[str, Any]:
    """The arguments that the user gave, so that the library's defaults hold for the others."""
    return {name: value for name, value in arguments.items() if value is not None}


Missing = Annotated[
    str, option("drop rows with a gap and count them, or raise.", "File", "drop|raise")
]


@dataclass
class Design:
    """Counts, weights, clusters and missing values."""

    counts: Annotated[str | None, column("How many subjects each row stands for.")] = None
    weights: Annotated[str | None, column("Sampling weights.")] = None
    cluster: Annotated[str | None, column("Rows that belong together, such as a patient's.")] = None
    missing: Missing = "drop"

    @property
    def numeric(self) -> list[str]:
        """The columns that must be read as numbers."""
        return [name for name in (self.counts, self.weights) if name is not None]

    @property
    def labels(self) -> list[str]:
        """The columns that must be read as labels."""
        return [] if self.cluster is None else [self.cluster]

    def arguments(self) -> dict[str, Any]:
        """The library's arguments."""
        return given(**vars(self))


@dataclass
class Intervals:
    """The level and method of intervals."""

    level: Annotated[float, option("The confidence level.", "Intervals")] = 0.95
    interval: Annotated[str | None, option("The intervals' method.", "Intervals", "NAME")] = None

    def arguments(self) -> dict[str, Any]:
        """The library's arguments."""
        return given(**vars(self))


@dataclass
class Resampling:
    """The options of the bootstrap and of permutation tests."""

    resamples: Annotated[int, option("The number of resamples.", "Intervals")] = RESAMPLES
    seed: Annotated[int, option("One seed gives one result.", "Intervals")] = 0
    stratified: Annotated[
        bool | None, option("Whether resamples keep the sizes of the classes.", "Intervals")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """The library's arguments."""
        return given(**vars(self))


@dataclass
class Hypothesis:
    """What a comparison sets out to show."""

    alternative: Annotated[
        str,
        option("two-sided, greater, less, non-inferiority or equivalence.", "Comparison", "NAME"),
    ] = "two-sided"
    margin: Annotated[
        float | None, option("The margin of non-inferiority or equivalence.", "Comparison")
    ] = None

    def arguments(self) -> dict[str, Any]:
        """The library's arguments."""
        return given(**vars(self))
