"""The studies of a meta-analysis, checked: one row each."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np

from ...core.caching import Record, cached
from ...core.columns import Column, column
from ...core.errors import InputError, listing, plural
from ...core.estimate import Estimate
from ...core.labels import label_text
from ...core.messages import Note
from ...core.rows import Rows, select_rows
from ...inference.proportions import wilson
from ...kernels.arrays import Array, Bools, Floats

FEWEST_STUDIES = 3
RATES = ("sensitivity", "specificity")


@dataclass(frozen=True, eq=False)
class StudyList(Record):
    """The kept studies with their names."""

    rows: Rows
    names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.names)

    def refuse(self, wrong: Bools, fault: str, remedy: str) -> None:
        """Raise, naming the studies that `wrong` marks, if there are any."""
        if names := [repr(self.names[place]) for place in np.flatnonzero(wrong)]:
            raise InputError(f"{fault} in {listing(names)}. {remedy}")

    @cached
    def distinct_names(self) -> tuple[str, ...]:
        """The names, with its place after each one that several studies share."""
        times = Counter(self.names)
        return tuple(x if times[x] == 1 else f"{x} ({i})" for i, x in enumerate(self.names, 1))

    def notes(self) -> Iterator[Note]:
        """Notes on the rows left out, and on repeated names."""
        yield from self.rows.notes()
        if repeated := [repr(x) for x, times in Counter(self.names).items() if times > 1]:
            advice = (
                "They count as independent studies: if they share patients, the intervals are too "
                "narrow, so keep one row of each."
            )
            named = f"Several rows are named {listing(repeated)}. {advice}"
            yield Note("repeated-studies", named, shared=f"Several rows share a name. {advice}")


@dataclass(frozen=True, eq=False)
class Studies(StudyList):
    """Two-by-two tables. Arrays are 2 × studies: those with the condition, then those without.

    Attributes:
        right: The true positives and the true negatives.
        wrong: The false negatives and the false positives.
    """

    right: Floats
    wrong: Floats

    @cached
    def sizes(self) -> Floats:
        """The number of subjects."""
        return self.right + self.wrong

    @cached
    def rates(self) -> Floats:
        """Sensitivity and specificity."""
        return self.right / self.sizes

    @cached
    def odds_ratios(self) -> Floats:
        """Each study's diagnostic odds ratio, from its raw counts."""
        with np.errstate(divide="ignore", invalid="ignore"):
            found: Floats = self.right.prod(axis=0) / self.wrong.prod(axis=0)
        return found

    @cached
    def has_zero(self) -> Bools:
        """The studies with an empty cell."""
        found: Bools = np.any(self.right * self.wrong == 0, axis=0)
        return found

    def where(self, keep: Array, reason: str) -> "Studies":
        """The studies marked in `keep`. The others are counted as left out, for this reason."""
        rows, names = self.rows.where(keep, reason), tuple(compress(self.names, keep))
        return Studies(rows, names, self.right[:, keep], self.wrong[:, keep])

    def logits(self, corrected: Bools | bool) -> tuple[Floats, Floats]:
        """The rates' logits and their variances, with 0.5 added to the `corrected` studies."""
        right, wrong = self.right + 0.5 * corrected, self.wrong + 0.5 * corrected
        return np.log(right / wrong), 1 / right + 1 / wrong

    def estimates(self, rate: int, level: float) -> list[Estimate]:
        """Each study's sensitivity (0) or specificity (1), with Wilson's interval."""
        pairs = zip(self.rates[rate].tolist(), self.sizes[rate].tolist(), strict=True)
        return [wilson(share, size).estimate(level) for share, size in pairs]


def read_study_list(
    given: Mapping[str, Any], study: Any, data: Any, missing: str, also: Sequence[Column] = ()
) -> tuple[StudyList, dict[str, Floats]]:
    """The studies that have every one of `given`, and their numbers by argument.

    The names and the columns in `also` are checked, but a gap in them leaves no study out.
    """
    columns = {role: column(values, role, data) for role, values in given.items()}
    numbers = {role: each.numbers() for role, each in columns.items()}
    names = [] if study is None else [column(study, "study", data)]
    size = len(next(iter(numbers.values())))
    _require_studies(size)
    # The rows' outcome serves pairing, and a meta-analysis is never paired.
    outcome = np.zeros(size, np.int8)
    select_rows([*columns.values(), *names, *also], outcome, missing=missing)
    rows = select_rows([*columns.values()], outcome, missing=missing)
    _require_studies(rows.size)
    codes, labels = names[0].levels() if names else (np.full(size, -1), [])
    texts = [
        label_text(labels[codes[place]]) if codes[place] >= 0 else f"Study {place + 1}"
        for place in rows.take(np.arange(size))
    ]
    return StudyList(rows, tuple(texts)), {role: rows.take(x) for role, x in numbers.items()}


def read_studies(
    cells: Mapping[str, Any], study: Any, data: Any, missing: str, also: Sequence[Column] = ()
) -> Studies:
    """Check the columns `tp`, `fn`, `fp` and `tn`."""
    listed, counts = read_study_list(cells, study, data, missing, also)
    for role, values in counts.items():
        require_counts(listed, role, values, least=0)
    right, wrong = np.array([counts["tp"], counts["tn"]]), np.array([counts["fn"], counts["fp"]])
    for sizes, total, rate in zip(right + wrong, ("tp + fn", "fp + tn"), RATES, strict=True):
        listed.refuse(sizes == 0, f"{total} is 0", f"A study without a {rate} must be left out.")
    return Studies(listed.rows, listed.names, right, wrong)


def require_counts(listed: StudyList, role: str, values: Floats, least: int) -> None:
    """Raise unless the values are numbers of subjects."""
    wrong = ~np.isfinite(values) | (values < least) | (values != np.round(values))
    remedy = f"Give whole numbers of subjects, {least} or more."
    for value in values[wrong][:1]:
        listed.refuse(values == value, f"{role} is {value:g}", remedy)


def _require_studies(count: int) -> None:
    if count < FEWEST_STUDIES:
        raise InputError(
            f"A meta-analysis needs at least {FEWEST_STUDIES} studies to judge how they vary, and "
            f"has {plural(count, 'study', 'studies')} here. Report each on its own."
        )
