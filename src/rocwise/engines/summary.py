"""What comes back from an engine: exact figures, and exact points of the curve."""

import math
from dataclasses import dataclass
from typing import Any, NoReturn

from ..core.caching import cached
from ..core.cells import Cells
from ..core.sample import Sample
from ..core.tally import Tally
from .scan import Scan


@dataclass(frozen=True)
class ExactStatistics:
    """Figures of all the rows, which the thinned points could not give."""

    n_levels: int
    tie_sum: float
    auc: float = math.nan
    auc_variance: float = math.nan
    average_precision: float = math.nan
    precision_variance: float = math.nan
    ks: float = math.nan


@dataclass(frozen=True, eq=False)
class _Thinned(Tally):
    statistics: ExactStatistics

    @cached
    def auc(self) -> float:
        return self.statistics.auc

    @cached
    def average_precision(self) -> float:
        return self.statistics.average_precision

    @cached
    def tie_sum(self) -> float:
        return self.statistics.tie_sum

    @property
    def n_levels(self) -> int:
        return self.statistics.n_levels


@dataclass(frozen=True, eq=False, kw_only=True)
class Summary(Sample):
    """A sample whose rows stay in an engine. A few stand in for each block of neighbouring levels.

    The stand-ins have their block's count, mass and squared mass. So sizes are exact, and so is
    the table at every point of the tally. Whatever depends on the rows within a block comes from
    `statistics` or a further query, or raises.

    Attributes:
        member: The group's place in the scan, or None for all rows.
    """

    scan: Scan
    statistics: ExactStatistics
    member: int | None = None

    @cached
    def auc(self) -> float:
        return self.statistics.auc

    @cached
    def auc_variance(self) -> float:
        return self.statistics.auc_variance

    @cached
    def average_precision(self) -> float:
        return self.statistics.average_precision

    @cached
    def tally(self) -> Tally:
        blocks = Sample(self.rows, self.positive, self.key, self.scale, self.labels).tally
        return _Thinned(
            blocks.keys, blocks.positives, blocks.negatives, self.scale, self.statistics
        )

    def cells_at(self, threshold: Any) -> Cells:
        """The exact table at a threshold on the user's scale."""
        tally = self.tally
        point = tally.point(threshold)
        if len(tally.keys) == tally.n_levels or point in (0, len(tally.keys)):
            return self.cells(point)
        from .threshold_query import queried_cells

        return queried_cells(self, self.scale.comparable(threshold))

    def refuse(self, *_: Any, **__: Any) -> NoReturn:
        """Raise the error that says how to collect the rows."""
        raise self.scan.handle.refusal("This")

    auc_influence = auc_replicates = influence = resampled = where = refuse
