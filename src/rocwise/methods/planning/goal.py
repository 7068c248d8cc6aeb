"""The goal of a planned study, and its power at a given size."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from ...core.caching import Record
from ...core.errors import InputError
from ...core.estimate import percent
from ...core.messages import Note
from ...inference.pivots import bisect
from ...view.content import Fact, Method

LEAST_SUBJECTS = 2
MOST_SUBJECTS = 10**9


@dataclass(frozen=True, eq=False, kw_only=True)
class Goal(Record, ABC):
    """A test to pass or a width to reach, under stated assumptions.

    Attributes:
        effect: The AUC, difference or half-width that the goal turns on.
        method: The formula for the chance.
        effect_name: The effect's key in JSON and its label.
    """

    effect_name: ClassVar[tuple[str, str]]
    effect: float
    method: str

    @abstractmethod
    def power(self, m: float, n: float) -> float:
        """The chance of reaching the goal with m positives and n negatives."""

    @property
    @abstractmethod
    def effects(self) -> tuple[float, float]:
        """The hardest and the easiest effect that could be asked for."""

    @property
    @abstractmethod
    def aim(self) -> str:
        """The goal in words that follow "to"."""

    @abstractmethod
    def assumptions(self) -> Iterator[Fact]:
        """All that the chance rests on, besides the effect."""

    @abstractmethod
    def sentence(self) -> Method:
        """The Methods sentence on the power."""

    def notes(self, m: int, n: int) -> Iterator[Note]:
        """The notes on a study of m positives and n negatives."""
        yield from ()

    def facts(self) -> Iterator[Fact]:
        """Further statistics to show beside the sizes."""
        yield from ()

    def sizes(self, power: float, ratio: float) -> tuple[float, float]:
        """The positives and negatives that give `power`, before rounding."""
        least = LEAST_SUBJECTS / min(ratio, 1)
        m = least_size(lambda m: self.power(m, ratio * m) >= power, least)
        return m, ratio * m

    def rounded(self, m: float, n: float) -> tuple[int, int]:
        """Whole subjects, in the same ratio."""
        return rounded_up(m), rounded_up(n / m * rounded_up(m))

    def detectable(self, power: float, m: int, n: int) -> Self:
        """The same goal, with the hardest effect that these sizes reach with `power`."""
        hardest, easiest = self.effects

        def falls_short(effect: float) -> bool:
            return not replace(self, effect=effect).power(m, n) >= power

        if falls_short(easiest):
            raise InputError(
                f"With {m:,} positives and {n:,} negatives, no {self.effect_name[1]} reaches a "
                f"power of {power:g}. Give larger sizes, or a lower power."
            )
        return replace(self, effect=bisect(falls_short, easiest, hardest))


@dataclass(frozen=True, eq=False, kw_only=True)
class WidthGoal(Goal):
    """Intervals at `level` whose half-width is at most the effect."""

    effect_name = "half_width", "half-width"
    level: float

    @property
    def effects(self) -> tuple[float, float]:
        return 0.0, 0.5

    @property
    def within(self) -> str:
        """The wanted width, as a phrase."""
        return f"within ±{self.effect:.3g} ({percent(self.level)} interval)"


def least_size(enough: Callable[[float], bool], least: float = LEAST_SUBJECTS) -> float:
    """The size from which `enough` holds."""
    size = least
    while not enough(size):
        size *= 2
        if size > MOST_SUBJECTS:
            raise InputError(
                f"This would need over {MOST_SUBJECTS // 2:,} subjects. Ask for a larger effect "
                "or a wider interval."
            )
    return bisect(lambda smaller: not enough(smaller), size, max(size / 2, least))


def rounded_up(size: float) -> int:
    """The next whole number, unless only the rounding of floats passed the last."""
    return math.ceil(size * (1 - 1e-13))
