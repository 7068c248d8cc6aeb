"""One statistic of a result, with what intervals and comparisons need to know of it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..core.caching import cached
from ..core.errors import InputError
from ..core.estimate import UNBOUNDED, Estimate
from ..core.influence import Influence
from ..core.messages import Given
from ..core.options import RESAMPLED, Options
from ..core.resampling import Resampler
from ..core.row_totals import RowTotals
from ..core.rows import Rows
from ..kernels.arrays import Array, Floats
from .effective_size import design_df
from .pivots import BootstrapPercentile, Pivot, TransformedWald, Wald


@dataclass(frozen=True, eq=False, kw_only=True)
class Statistic:
    """A statistic that supplies its influence values or its replicates, and gets the rest.

    From `influence` come the intervals `"wald"` (also called `"delong"`), `"logit"` and `"log"`;
    from `replicates`, `"bootstrap"`; from both, `"bca"`. A name in `others` means that interval,
    and any other name means `own`.

    Attributes:
        label: The statistic's name in a sentence, such as "average precision".
        totals: In place of `rows`, where those stay in an engine.
        class_sizes: Likewise in place of `classes`: their Kish sizes.
        own: The statistic's default interval. MOVER combines these.
        replicates: The statistic in each resample of a resampler of `rows`.
        classes: Each row's class, where the statistic does not depend on prevalence.
        order: The rows' values that the statistic depends on, such as the ranks of their scores.
            Resampling sorts by them, and two statistics for which they are equal are the same.
        groups: Each row's weight in each group whose size limits the degrees of freedom, such as
            cases and controls. By default they are the `classes`.
        test: How `compare` contrasts it: `"delong"`; `"influence"` for Wald's test; `"t"` for that
            on Satterthwaite's degrees of freedom over the groups; `"mover"`; or `"bootstrap"`.
        textbook_test: The same under `conventional`. By default it is Wald's test where there are
            influence values, and otherwise `test`.
    """

    label: str
    value: float
    options: Options
    rows: Rows | None
    totals: RowTotals | None = None
    class_sizes: Sequence[float] = ()
    bounds: tuple[float, float] = UNBOUNDED
    own: Callable[[], Pivot] | None = None
    others: Mapping[str, Callable[[], Pivot]] = field(default_factory=dict)
    influence: Callable[[], Influence] | None = None
    replicates: Callable[[Resampler], Floats] | None = None
    classes: Array | None = None
    order: Callable[[], Sequence[Array]] = tuple
    groups: Callable[[], Sequence[Array]] | None = None
    test: str = "influence"
    textbook_test: str = ""
    higher_is_better: bool = True

    @cached
    def pivot(self) -> Pivot:
        """The sampling distribution, by the method that the options name."""
        method = self.options.interval
        if method in self.others:
            return self.others[method]()
        if method in RESAMPLED:
            return self._resampled()
        if method in ("wald", "delong", "logit", "log"):
            se = self.own().se if self.influence is None and self.own else self._se()
            kind = TransformedWald if method.startswith("log") else Wald
            return kind(self.value, se, method=method, bounds=self.bounds)
        return self.own_pivot

    @cached
    def own_pivot(self) -> Pivot:
        """The default interval, on no more degrees of freedom than the clusters leave."""
        assert self.own is not None
        pivot = self.own()
        return replace(pivot, df=self.df) if self.df < pivot.df else pivot

    @cached
    def df(self) -> float:
        """The degrees of freedom that the clusters leave. They are infinite without any."""
        return design_df(self.rows, self.members) if self.rows and self.rows.clustered else math.inf

    @cached
    def members(self) -> Sequence[Array | None]:
        """The `groups`, or else the classes, or else all rows as one group."""
        return self._class_members if self.groups is None else self.groups()

    @cached
    def _class_members(self) -> Sequence[Array | None]:
        if self.classes is None:
            return [None]
        # Finding the distinct values of a million booleans would take a tenth of a comparison.
        codes = (False, True) if self.classes.dtype == bool else np.unique(self.classes)
        return [member for code in codes if (member := self.classes == code).any()]

    @property
    def conventional_test(self) -> str:
        """The test that `compare` takes under `conventional`."""
        by_wald = self.influence is not None and self.test != "delong"
        return self.textbook_test or ("influence" if by_wald else self.test)

    @cached
    def estimate(self) -> Estimate:
        """The value at once, and its interval on first use."""
        level = self.options.level
        return Estimate._deferred(
            self.value,
            lambda: (*self.pivot.limits(level), self.pivot.se),
            level,
            lambda: self.pivot.method,
        )

    @property
    def design(self) -> RowTotals | None:
        """The size and design of its sample, wherever the rows are. None for a table's totals."""
        return self.rows or self.totals

    @cached
    def class_units(self) -> list[float]:
        """The number of independent units in each class, or in all where classes do not matter."""
        if self.rows is None:
            return list(self.class_sizes or ([self.totals.units()] if self.totals else []))
        return [self.rows.units(member) for member in self._class_members]

    @cached
    def effective_units(self) -> Sequence[float]:
        """The same by Kish's formula, which unequal weights and clusters reduce."""
        if self.rows is None:
            return self.class_units
        return [self.rows.effective_units(member) for member in self.members]

    @property
    def varies(self) -> bool:
        """Whether it is defined, and each class has the two units that resampling needs."""
        return not math.isnan(self.value) and min(self.class_units, default=0) > 1

    def _se(self) -> float:
        assert self.influence is not None
        return math.nan if math.isnan(self.value) else math.sqrt(self.influence().variance())

    def _resampled(self) -> Pivot:
        method, rows = self.options.interval, self.rows
        if rows is None or self.replicates is None or (method == "bca" and not self.influence):
            raise InputError(
                Given("interval", method), f" is not available for {self.label}. Leave it out."
            )
        if not self.varies:
            return Wald(self.value, math.nan, method=method)
        replicates = self.replicates(Resampler(rows, self.options, self.classes, self.order()))
        skew = self.influence().acceleration() if method == "bca" and self.influence else None
        return BootstrapPercentile.of(self.value, replicates, skew)
