"""Whether two results are of the same subjects, and which row of one is which of the other.

Both index labels and truths are evidence. Row numbers count only where the truths bear them out,
ids unless the truths contradict them, and what stays unclear raises. No message shows a label.
"""

import math

import numpy as np

from ..kernels.arrays import Array, Ints
from .errors import InputError, plural
from .messages import Given, Message, Part, Setting
from .origin import Origin
from .row_index import PERIODS, RowIndex, positions_among, sorted_by_class

# Truths that agree prove something where chance would do as well less often than this.
_CHANCE = 1e-4
PAIRED, UNPAIRED = Setting("paired", True), Setting("paired", False)
SAY_WHICH = Message("Say which: ", PAIRED, " or ", UNPAIRED, ".")
_RELABEL = Message(
    "If they are the same subjects, index both frames by a unique id, as with set_index('id'), or "
    "put both scores in one frame. If not, say ",
    UNPAIRED,
    ".",
)


class UnclearLabels(InputError):
    """The indexes leave open whether two results are of the same subjects."""


class NoSharedRows(InputError):
    """Results that are to be paired have no row that all of them kept."""

    def __init__(self, *parts: Part) -> None:
        usual = "These results have no row in common. Leave out ", Given("paired", True), "."
        super().__init__(*parts or usual)


def same_subjects(a: Origin, b: Origin) -> bool:
    """Whether both describe the same subjects, or mostly so. Raises where that is unclear."""
    if a.same_index(b) and a.same_frame(b):
        return _by_position(a, b)
    x, y = a.index, b.index
    if x is None or y is None:
        return _by_position(a, b)
    if a.same_index(b) and (x.numbered or not x.unique):
        return _by_position(a, b)
    found = x.places_in(y)
    if not np.any(found >= 0):
        return _without_shared_labels(a, b, x, y)
    if not (x.unique and y.unique):
        return _with_repeated_labels(a, b, x, y)
    ours, theirs = _truths(a, b, found)
    numbered, regular = x.numbered or y.numbered, x.regular or y.regular
    if wrong := np.count_nonzero(ours != theirs):
        if numbered and (_equal(a, b) or regular or not _associated(ours, theirs)):
            return _by_position(a, b)
        raise UnclearLabels(
            f"These results share {plural(len(ours), 'index label')}, but the truth differs for "
            f"{wrong:,} of them. They may be the same subjects, or two samples that were "
            "labelled alike. ",
            _RELABEL if numbered else SAY_WHICH,
        )
    shared = int(np.count_nonzero(found >= 0))
    if numbered and (regular or not _improbable_by_chance(ours)):
        if x.bare and y.bare:
            return False
        raise UnclearLabels(
            f"These results share {plural(shared, 'row number')} in their indexes, with truths "
            "that are too few or too regular to show whether these are the same subjects. ",
            SAY_WHICH,
        )
    if x.bare and y.bare:
        raise UnclearLabels(
            f"These results have {len(a.truth):,} and {len(b.truth):,} rows that begin with the "
            f"same truths, but their indexes only count the rows. ",
            _RELABEL,
        )
    if 2 * shared < min(len(a.truth), len(b.truth)):
        raise UnclearLabels(
            f"By their indexes, these results of {len(a.truth):,} and {len(b.truth):,} rows share "
            f"only {plural(shared, 'subject')}. Say ",
            PAIRED,
            " to compare on those alone, or give each result its ids as ",
            Setting("cluster"),
            " to use all rows.",
        )
    return True


def matching_rows(a: Origin, b: Origin) -> Ints | None:
    """For the same subjects: each row of `a` as a row of `b` or -1, or None if by position."""
    if a.same_index(b) and a.same_frame(b):
        return None
    x, y = a.index, b.index
    if x is None or y is None or (x.bare and y.bare) or a.same_index(b):
        _refuse_reordered(a, b)
        return None
    found = x.places_in(y)
    shared, numbered = np.count_nonzero(found >= 0), x.numbered or y.numbered
    if not shared:
        if _equal(a, b) and not _comparable(x, y):
            return None
        raise InputError("These results have no index label in common. ", _RELABEL)
    if not (x.unique and y.unique):
        if _equal(a, b) and not _regular(a):
            return None
        raise _repeated_labels()
    ours, theirs = _truths(a, b, found)
    if not numbered or np.array_equal(ours, theirs):
        return found
    if _equal(a, b):
        return None
    if a.outcome != b.outcome and shared == len(a.truth) == len(b.truth):
        return found
    raise InputError(
        "The truths of these results match neither by their indexes nor by position, so their "
        "rows cannot be paired. ",
        _RELABEL,
    )


def _by_position(a: Origin, b: Origin) -> bool:
    if len(a.truth) != len(b.truth):
        return False
    equal = _equal(a, b)
    reindexed = a.index_of_rows is not None and b.index_of_rows is not None and not a.same_index(b)
    if a.same_frame(b):
        if (equal or a.outcome != b.outcome) and not reindexed:
            return True
        raise InputError(
            "These results come from one frame or array, but its truth or order changed "
            "between them, so their rows may not match. "
            "Compute both again, or say ",
            UNPAIRED,
            ".",
        )
    if equal and (_regular(a) if reindexed else sorted_by_class(a.truth)):
        raise InputError(
            "These results have equal truths, sorted by class or in a fixed pattern, so they "
            "may be the same subjects or two separate samples. ",
            SAY_WHICH,
        )
    one_dict = a.source.token == b.source.token
    if one_dict and not equal and _associated(a.truth, b.truth):
        raise InputError(
            "These results come from one dict, with different truths that mostly agree row by "
            "row, so they may be the same subjects or two separate samples. ",
            SAY_WHICH,
        )
    return equal


def _without_shared_labels(a: Origin, b: Origin, x: RowIndex, y: RowIndex) -> bool:
    if not _equal(a, b) or (
        x.kind == y.kind and (_regular(a) or not _improbable_by_chance(a.truth))
    ):
        return False
    if _comparable(x, y):
        raise UnclearLabels(
            "These results have equal truths, but no index label in common. ", _RELABEL
        )
    return _by_position(a, b)


def _with_repeated_labels(a: Origin, b: Origin, x: RowIndex, y: RowIndex) -> bool:
    if _equal(a, b) and not _regular(a):
        return _by_position(a, b)
    if x.numbered or y.numbered:
        # Row numbers are shared by accident if each side gives one a truth that the other lacks.
        ours, theirs = (
            index.hashes[among] ^ origin.truth[among].astype(float).view(np.uint64)
            for origin, index, other in ((a, x, y), (b, y, x))
            for among in [index.places_in(other) >= 0]
        )
        if positions_among(ours, theirs).min() < 0 and positions_among(theirs, ours).min() < 0:
            return False
    raise _repeated_labels()


def _repeated_labels() -> InputError:
    return UnclearLabels(
        "These results share index labels, but a label stands for several rows, so the rows "
        "cannot be matched. ",
        _RELABEL,
    )


def _refuse_reordered(a: Origin, b: Origin) -> None:
    same_column = a.named and a.outcome == b.outcome and len(a.truth) == len(b.truth)
    if same_column and not _equal(a, b) and np.array_equal(np.sort(a.truth), np.sort(b.truth)):
        raise InputError(
            "These results have the same truths in different orders, and no index that tells "
            "which row is which. Put the rows in one order, or say ",
            UNPAIRED,
            ".",
        )


def _comparable(x: RowIndex, y: RowIndex) -> bool:
    """Whether different labels mean different subjects."""
    return x.kind == y.kind and not (x.bare or y.bare)


def _equal(a: Origin, b: Origin) -> bool:
    return np.array_equal(a.truth, b.truth)


def _regular(origin: Origin) -> bool:
    """Whether the truth is sorted, or repeats every few rows as for matched cases and controls."""
    truth = origin.truth
    return sorted_by_class(truth) or any(np.array_equal(truth[k:], truth[:-k]) for k in PERIODS)


def _truths(a: Origin, b: Origin, found: Ints) -> tuple[Array, Array]:
    """Both truths of the rows that share a label, where neither is missing."""
    ours, theirs = a.truth[found >= 0], b.truth[found[found >= 0]]
    known = (ours != -1) & (theirs != -1)
    return ours[known], theirs[known]


def _improbable_by_chance(truth: Array) -> bool:
    """Whether these truths have so many orders that no other sample would repeat this one."""
    sizes = np.unique(truth, return_counts=True)[1]
    orders = math.lgamma(len(truth) + 1) - sum(math.lgamma(n + 1) for n in sizes[sizes > 1])
    return orders > -math.log(_CHANCE)


def _associated(ours: Array, theirs: Array) -> bool:
    """Whether two truths differ under half as often as by chance, and clearly so."""
    values, codes = np.unique(np.r_[ours, theirs], return_inverse=True)
    first, second = (np.bincount(half, minlength=len(values)) for half in np.split(codes, 2))
    expected = len(ours) - float(first @ (second / len(ours)))
    wrong = np.count_nonzero(ours != theirs)
    spread = math.sqrt(max(expected * (1 - expected / len(ours)), 1))
    return bool(wrong < expected / 2 and expected - wrong > 4 * spread)
