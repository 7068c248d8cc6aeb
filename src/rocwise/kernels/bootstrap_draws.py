"""Draws with replacement, from a counter: a draw depends on the seed and its place alone.

The generator is SplitMix64 (Steele, Lea and Flood 2014). Since it needs no state, the plain and
the compiled path give the same draws, in any order and on any number of threads.
"""

import numpy as np

from .arrays import Floats, Ints
from .jit import compiled

_STEP = np.uint64(0x9E3779B97F4A7C15)
_MIX_1 = np.uint64(0xBF58476D1CE4E5B9)
_MIX_2 = np.uint64(0x94D049BB133111EB)
_27, _30, _32 = np.uint64(27), np.uint64(30), np.uint64(32)


def draw(
    stream: np.uint64,
    resamples: range,
    edges: Ints,
    bin_of_unit: Ints,
    mass_of_unit: Floats | None,
    bins: int,
    *,
    large: bool,
) -> Floats:
    """Resample the units within each stratum, and give the mass that falls in each bin.

    Stratum h holds the units from `edges[h]` to `edges[h + 1]`. One row for each resample.
    """
    if large:
        out = np.zeros((len(resamples), bins))
        _draw(stream, resamples.start, edges, bin_of_unit, mass_of_unit, out)
        return out
    units, sizes = int(edges[-1]), np.diff(edges)
    place = np.arange(resamples.start * units, resamples.stop * units, dtype=np.uint64)
    word = (place * _STEP + stream).reshape(len(resamples), units)
    word = (word ^ (word >> _30)) * _MIX_1
    word = (word ^ (word >> _27)) * _MIX_2
    within = ((word >> _32) * np.repeat(sizes, sizes).astype(np.uint64)) >> _32
    unit = within.view(np.int64) + np.repeat(edges[:-1], sizes)
    cell = bin_of_unit[unit] + bins * np.arange(len(resamples))[:, None]
    mass = None if mass_of_unit is None else mass_of_unit[unit].ravel()
    sums = np.bincount(cell.ravel(), mass, len(resamples) * bins)
    return sums.astype(float, copy=False).reshape(len(resamples), bins)


@compiled
def _draw(
    stream: np.uint64,
    first: int,
    edges: Ints,
    bin_of_unit: Ints,
    mass_of_unit: Floats | None,
    out: Floats,
) -> None:
    counter = np.uint64(first * edges[-1]) * _STEP + stream
    for sums in out:
        for stratum in range(len(edges) - 1):
            start, size = np.uint64(edges[stratum]), np.uint64(edges[stratum + 1] - edges[stratum])
            for _ in range(size):
                word = (counter ^ (counter >> _30)) * _MIX_1
                word = (word ^ (word >> _27)) * _MIX_2
                counter += _STEP
                unit = start + (((word >> _32) * size) >> _32)
                mass = 1.0 if mass_of_unit is None else mass_of_unit[unit]
                sums[np.uint64(bin_of_unit[unit])] += mass
