"""The bare AUC of unweighted rows, by whichever exact count is quickest for these scores."""

import numpy as np

from .arrays import Array, Bools, Ints
from .jit import LARGE, compiled
from .ordering import areas
from .rank_sums import is_monotone, rank_sums, sort_in_parallel, sorted_auc, sorted_twice_wins
from .threads import in_parallel, spans, thread_count

_PILOT = 2048
_SLOTS = 4096  # a power of 2
_HASH = np.uint64(0x9E3779B97F4A7C15)
_CODES = 2.0**31 - 1
_SIEVE = 2**22 - 1
# With more rows, too many would share a code.
_MOST_CODED = 50_000_000


def concordant_fraction(positive: Bools, key: Array) -> float:
    """The share of positive-negative pairs in the right order, ties counting one half."""
    if len(key) < LARGE:
        cases, controls = key.compress(positive), key.compress(~positive)
        cases.sort()
        controls.sort()
        return sorted_auc(cases, controls)
    sampled = key[:: max(1, len(key) // _PILOT)]
    pilot = np.sort(sampled)
    found = None
    if np.count_nonzero(pilot[1:] != pilot[:-1]) < len(pilot) // 4:
        found = _by_hashing(positive, key)
    elif key.dtype == np.float64 and len(key) <= _MOST_CODED and not is_monotone(sampled):
        found = _by_codes(positive, key, pilot)
    return rank_sums(positive, key).auc if found is None else found


def _by_hashing(positive: Bools, key: Array) -> float | None:
    """Few distinct scores need no sort. None if there turn out to be many."""
    bits = key.view(f"u{key.itemsize}")
    chunks = [slice(*span) for span in spans(len(key), thread_count())]
    tables = in_parallel(lambda at: _hashed(positive[at], bits[at]), chunks)
    if not all(complete for complete, _, _ in tables):
        return None
    keys = np.concatenate([held for _, held, _ in tables]).view(key.dtype)
    counts = np.concatenate([counted for _, _, counted in tables])
    level = np.unique(keys, return_inverse=True)[1]  # which also joins -0.0 and 0.0
    controls, cases = (np.bincount(level, column).astype(float)[None, ::-1] for column in counts.T)
    return float(areas(cases, controls, large=False)[0])


def _by_codes(positive: Bools, key: Array, pilot: Array) -> float | None:
    """Sort 32-bit words, in half the time of doubles. None if the scores would crowd the codes.

    A word is the score's place on an even grid, followed by the class. Rows of both classes that
    share a place count as ties at first, and are then fetched and compared exactly.
    """
    with np.errstate(all="ignore"):
        low, width = pilot[0] - (pilot[-1] - pilot[0]) / 2, 2 * (pilot[-1] - pilot[0])
        grid = low, _CODES / width
        # Neighbours in the pilot lie len(key)/len(pilot) rows apart.
        places_per_row = np.quantile(np.diff(pilot), 0.1) * grid[1] * len(pilot) / len(key)
    if not (np.isfinite(grid).all() and places_per_row > 1):
        return None
    chunks = [slice(*span) for span in spans(len(key), thread_count())]
    words = np.empty(len(key), np.uint32)
    in_parallel(lambda at: _encode(positive[at], key[at], *grid, words[at]), chunks)
    in_order = words.copy()
    sort_in_parallel([in_order])
    sieve = np.zeros(_SIEVE // 8 + 1, np.uint8)
    wins, m = _wins_of_words(in_order, sieve)
    rows = np.concatenate(in_parallel(lambda at: at.start + _sifted(words[at], sieve), chunks))
    # Among the fetched rows, take back what their words gave, and count by their scores.
    coded, cases = _wins_of_words(np.sort(words[rows]), sieve)
    twice_wins = 2 * (wins - coded)
    if 0 < cases < len(rows):
        sides = (np.sort(key[rows][positive[rows] == side]) for side in (True, False))
        twice_wins += sorted_twice_wins(*sides)
    return twice_wins / (2 * m * (len(key) - m))


@compiled
def _hashed(positive: Bools, bits: Array) -> tuple[bool, Array, Ints]:
    """Each distinct score's count of controls and cases; False once the table is half full."""
    held, counts = np.zeros(_SLOTS, bits.dtype), np.zeros((_SLOTS, 2), np.int64)
    used, filled = np.zeros(_SLOTS, np.bool_), 0
    for row in range(len(bits)):
        slot = (np.uint64(bits[row]) * _HASH) >> np.uint64(52)
        while used[slot] and held[slot] != bits[row]:
            slot = (slot + np.uint64(1)) & np.uint64(_SLOTS - 1)
        if not used[slot]:
            used[slot], held[slot], filled = True, bits[row], filled + 1
            if 2 * filled > _SLOTS:
                return False, held, counts
        counts[slot, np.uint64(positive[row])] += 1
    return True, held, counts


@compiled
def _encode(positive: Bools, key: Array, low: float, scale: float, words: Array) -> None:
    for row in range(len(key)):
        place = min(max((key[row] - low) * scale, 0.0), _CODES)
        words[row] = 2 * np.uint32(np.int32(place)) + positive[row]


@compiled
def _wins_of_words(words: Array, sieve: Array) -> tuple[int, int]:
    """The pairs with the case after the control, and the cases. Marks places with both classes."""
    places = cases = np.int64(0)
    for at in range(len(words)):
        places += at * np.int64(words[at] & 1)
        cases += np.int64(words[at] & 1)
    for at in range(1, len(words)):
        if words[at] ^ words[at - 1] == 1:
            mark = (words[at] >> 1) & _SIEVE
            sieve[mark >> 3] |= 1 << (mark & 7)
    return int(places - cases * (cases - 1) // 2), int(cases)


@compiled
def _sifted(words: Array, sieve: Array) -> Ints:
    """The rows at marked places, and some others, which do no harm."""
    rows, found = np.empty(len(words) + 1, np.int32), 0
    for row in range(len(words)):
        mark = np.uint64((words[row] >> 1) & _SIEVE)
        rows[np.uint64(found)] = row
        found += (sieve[mark >> np.uint64(3)] >> np.int64(mark & np.uint64(7))) & 1
    return rows[:found].astype(np.int64)
