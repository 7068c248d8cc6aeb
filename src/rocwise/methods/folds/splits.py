"""The fold and the repeat in which each row was tested."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ...core.caching import Record, cached
from ...core.columns import Column
from ...core.labels import label_text
from ...core.rows import Rows
from ...kernels.arrays import Array, Bools, Ints


@dataclass(frozen=True, eq=False)
class Splits(Record):
    """The test sets. Folds are numbered through all repeats, in the order of their labels.

    Attributes:
        fold: Each kept row's fold.
        repeat: Each fold's repeat.
        names: Each fold's name.
        test_share: The share of the data that a fold held out, where it was stated.
        leaks: The number of clusters known to have been in training and test sets at once.
    """

    fold: Ints
    repeat: Ints
    names: tuple[str, ...]
    test_share: float | None = None
    leaks: int = 0

    @classmethod
    def of(cls, rows: Rows, fold: Column, repeat: Column | None) -> "Splits":
        """From the columns of labels."""
        folds, fold_labels = fold.levels()
        repeats, repeat_labels = (np.zeros_like(folds), [0]) if repeat is None else repeat.levels()
        used, place = np.unique(rows.take(repeats * len(fold_labels) + folds), return_inverse=True)
        of_repeat, of_fold = np.divmod(used, len(fold_labels))
        names = [f"fold {label_text(fold_labels[code])}" for code in of_fold]
        if of_repeat[0] != of_repeat[-1]:
            starts = (f"repeat {label_text(repeat_labels[code])}" for code in of_repeat)
            names = [", ".join(parts) for parts in zip(starts, names, strict=True)]
        return cls(place, np.unique(of_repeat, return_inverse=True)[1], tuple(names))

    @cached
    def n_repeats(self) -> int:
        """The number of times that the cross-validation was run."""
        return int(self.repeat[-1]) + 1

    def with_both_classes(self, positive: Bools) -> Ints:
        """The folds that hold a positive row and a negative one."""
        m, n = (np.bincount(self.fold[x], minlength=len(self.names)) for x in (positive, ~positive))
        return np.flatnonzero((m > 0) & (n > 0))

    def pooled(self) -> "Splits":
        """The splits with each repeat as one test set."""
        return Splits(self.repeat[self.fold], np.arange(self.n_repeats), ("",) * self.n_repeats)

    def share_tested(self, rows: Rows) -> float:
        """The mean share of its repeat's rows, or clusters, that a fold holds."""
        if self.test_share is not None:
            return self.test_share
        if rows.cluster is None:
            return self.n_repeats / len(self.names)
        in_repeats = _distinct_clusters(rows, self.repeat[self.fold])
        return float(np.mean(_distinct_clusters(rows, self.fold) / in_repeats[self.repeat]))

    def leaking(self, rows: Rows) -> int:
        """The number of clusters that were split between a training and a test set."""
        if rows.cluster is None:
            return 0
        folds, clusters = _memberships(rows, self.fold)
        size = len(rows.cluster_labels)
        cells, counts = np.unique(self.repeat[folds] * size + clusters, return_counts=True)
        return max(len(np.unique(cells[counts > 1] % size)), self.leaks)

    def same_as(self, other: "Splits") -> bool:
        """True if both partition the rows alike, whatever the folds are called."""
        if len(self.fold) != len(other.fold):
            return False
        together = np.unique(self.fold * len(other.names) + other.fold)
        return len(together) == len(self.names) == len(other.names)

    def where(self, keep: Array) -> Self:
        """The rows marked in `keep`, and the folds that still hold one."""
        used, fold = np.unique(self.fold[keep], return_inverse=True)
        repeat = np.unique(self.repeat[used], return_inverse=True)[1]
        return replace(self, fold=fold, repeat=repeat, names=tuple(self.names[at] for at in used))


def _memberships(rows: Rows, group: Ints) -> tuple[Ints, Ints]:
    """Each distinct pair of a group and a cluster."""
    size = len(rows.cluster_labels)
    assert rows.cluster is not None
    return np.divmod(np.unique(group * size + rows.cluster), size)


def _distinct_clusters(rows: Rows, group: Ints) -> Ints:
    return np.bincount(_memberships(rows, group)[0])
