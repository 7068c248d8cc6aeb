"""The columns and reading options that the user asks for."""

from dataclasses import dataclass

from rocwise.core.errors import InputError
from rocwise.core.messages import Given, Setting

from .paths import InputFile
from .text_normalization import key


@dataclass(frozen=True)
class Request:
    """The arguments of `read`, checked."""

    columns: tuple[str, ...]
    numeric: frozenset[str] = frozenset()
    labels: frozenset[str] = frozenset()
    rest: bool = False
    transpose: bool = False
    sheet: str | int | None = None
    encoding: str | None = None
    decimal: str | None = None
    na: tuple[str, ...] = ()
    keep: tuple[str, ...] = ()
    order: tuple[str, ...] = ()
    with_unused: bool = False
    """Whether to fill `Dataset.unused`."""

    def __post_init__(self) -> None:
        if not self.columns and not self.rest:
            raise InputError(
                "No column was named. Name the columns to read, or pass ",
                Setting("rest", True),
                ".",
            )
        if stray := (self.numeric | self.labels).difference(self.columns):
            raise InputError(f"{min(stray)!r} is not among the columns to read. Add it to them.")
        if both := self.numeric & self.labels:
            raise InputError(
                f"{min(both)!r} is asked for both as numbers and as labels. "
                "Name a different column for each."
            )
        if len({key(label) for label in self.order}) < len(self.order):
            raise InputError(Given("order"), " has a label twice. List each once, lowest first.")
        if self.decimal not in (None, ".", ","):
            raise InputError(
                f"The decimal mark is '.' or ',', not {self.decimal!r}.", argument="decimal"
            )

    def refuse(self, source: InputFile, kind: str, *options: str) -> None:
        """Raise if any of these options, which a file of this kind cannot use, was given."""
        for option in options:
            value = getattr(self, option)
            if value is not None and value is not False:
                raise InputError(
                    Given(option),
                    f" does not apply to {source.name}, which is {kind}. Leave it out.",
                )
