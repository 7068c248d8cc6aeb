"""What a study sets out to do, and its chance of doing so at a given size."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Self

from ...core.caching import Record
from ...core.errors import InputError
from ...core.pivots import bisect
from ...view.content import Fact, Method

LEAST_SUBJECTS = 2
MOST_SUBJECTS = 10**9


@dataclass(frozen=True, eq=False, kw_only=True)
class Goal(Record, ABC):
    """A test to pass or a width to reach, under stated assumptions.

    Attributes:
        effect: The AUC, difference or half-width that the goal turns on.
        method: The formula for the chance.
    """

    effect: float
    method: str

    @abstractmethod
    def chance(self, m: float, n: float) -> float:
        """The chance of success with m positives and n negatives."""

    @property
    @abstractmethod
    def effect_name(self) -> tuple[str, str]:
        """The effect's key in JSON and its label."""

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
        """How the chance was computed."""

    def notes(self, m: int, n: int) -> Iterator[str]:
        """What a reader should know of a study of this size."""
        yield from ()

    def facts(self) -> Iterator[Fact]:
        """Further figures to show beside the sizes."""
        yield from ()

    def sizes(self, power: float, ratio: float) -> tuple[float, float]:
        """The positives and negatives that give `power`, before rounding."""
        least = LEAST_SUBJECTS / min(ratio, 1)
        m = least_size(lambda m: self.chance(m, ratio * m) >= power, least)
        return m, ratio * m

    def rounded(self, m: float, n: float) -> tuple[int, int]:
        """Whole subjects, in the same ratio."""
        return rounded_up(m), rounded_up(n / m * rounded_up(m))

    def detectable(self, power: float, m: int, n: int) -> Self:
        """The same goal, with the hardest effect that these sizes reach with `power`."""
        hardest, easiest = self.effects

        def falls_short(effect: float) -> bool:
            return not replace(self, effect=effect).chance(m, n) >= power

        if falls_short(easiest):
            raise InputError(
                f"With {m:,} positives and {n:,} negatives, no {self.effect_name[1]} reaches a "
                f"power of {power:g}. Give larger sizes, or a lower power."
            )
        return replace(self, effect=bisect(falls_short, easiest, hardest))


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
