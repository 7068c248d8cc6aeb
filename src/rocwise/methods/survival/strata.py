"""Groups of neighbouring scores, each of which has its own curve of censoring."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from ...core.caching import cached
from ...core.rows import Rows
from ...kernels.arrays import Bools, Ints
from ...kernels.ordering import descending, level_of_rows

# Pairs of rows take time in proportion to the number of groups, and more would hardly help.
MOST_GROUPS = 41


def score_groups(level: Ints, rows: Rows) -> Ints:
    """Each row's group, from the highest scores: about ∛n groups of equally many rows.

    Tied rows stay together. The number is odd, so that reversing the score mirrors the groups.
    """
    number = min(2 * int(np.cbrt(rows.effective_size()) / 2 + 1e-9) + 1, MOST_GROUPS)
    counts = np.bincount(level, rows.counts).astype(float)
    from_middle = 2 * np.cumsum(counts) - counts - counts.sum()
    place = np.round(from_middle * number / (2 * counts.sum()))
    group: Ints = np.append(0, np.cumsum(np.diff(place) > 0))
    return group[level]


@dataclass(frozen=True, eq=False)
class Strata:
    """Rows in groups, with one array of *places* for the curves of all groups, end to end.

    A group has a place for each step at which a row of it leaves, and one for after the last.

    Attributes:
        stage: Twice each row's step, plus 1 if it is censored.
    """

    group: Ints
    stage: Ints

    @cached
    def count(self) -> int:
        """The number of groups."""
        return int(self.group.max()) + 1

    @cached
    def place(self) -> Ints:
        """The place of each row's own step."""
        if self.count == 1:
            return self.stage >> 1
        return level_of_rows(descending(-self._code)) + self.group

    @cached
    def slot(self) -> Ints:
        """Twice each row's place, plus 1 if it is censored: the order in which rows leave."""
        return 2 * self.place + (self.stage & 1)

    @cached
    def spans(self) -> list[tuple[int, int]]:
        """Each group's first place, and the one after its last."""
        return list(pairwise(self._places(np.arange(self.count + 1), 0).tolist()))

    @property
    def size(self) -> int:
        """The number of places."""
        return len(self._codes)

    def _places(self, group: Ints, step: int) -> Ints:
        """The place in a group's curve that holds just before a step."""
        found: Ints = self._codes.searchsorted(group * self._width + step)
        return found

    def places_until(self, end: int) -> Ints:
        """Each row's place just before its own step, or before step `end` if that is earlier."""
        return np.minimum(self.place, self._places(np.arange(self.count), end)[self.group])

    def outliving(self, steps: Ints) -> Iterator[Ints]:
        """For each group, the first slot of those who outlive an event at these rising steps."""
        passed = np.append(0, np.cumsum(np.bincount(steps, minlength=self._width)))
        # A place's even slot serves the steps since the last place, and its odd slot its own step.
        own = self._codes % self._width
        edges = np.column_stack([passed[own], passed[own + 1]]).ravel()
        for start, stop in self.spans:
            repeats = np.diff(edges[2 * start : 2 * stop], prepend=0)
            yield np.repeat(np.arange(2 * start, 2 * stop), repeats)

    def reaching(self, end: int, present: Bools) -> Self:
        """These strata, joined until no group's last `present` row is censored before step `end`.

        Nobody could stand in for that row. Its group joins the neighbour towards the middle.
        """
        last = np.zeros(self.count, np.int64)
        np.maximum.at(last, self.group, self.stage * present)
        cut = np.append(np.ones(self.count, bool), True)
        while cut[1:-1].any():
            edges = np.flatnonzero(cut)
            latest = np.maximum.reduceat(last, edges[:-1])
            if not (stranded := (latest & 1 == 1) & (latest < 2 * end)).any():
                break
            side = edges[:-1] + edges[1:] - self.count
            cut[edges[1:][stranded & (side <= 0)]] = False
            cut[edges[:-1][stranded & (side >= 0)]] = False
        if cut.all():
            return self
        return type(self)((np.cumsum(cut) - 1)[self.group], self.stage)

    @cached
    def _width(self) -> int:
        return int(self.stage.max()) // 2 + 2

    @property
    def _code(self) -> Ints:
        return self.group * self._width + (self.stage >> 1)

    @cached
    def _codes(self) -> Ints:
        """Each place's group and step, as one rising number."""
        codes = np.zeros(int(self.place.max()) + 2, np.int64)
        codes[self.place] = self._code + 1
        codes[codes == 0] = self._width * np.arange(1, self.count + 1)
        return codes - 1
