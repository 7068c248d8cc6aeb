"""The corners of the upper convex hull of points in ROC space."""

import numpy as np

from ...kernels.arrays import Floats, Ints

# A point this close to an edge lies on it, but for rounding.
_ON_EDGE = 1e-14


def corners(x: Floats, y: Floats) -> Ints:
    """The hull's corners, among points that are sorted by x and then y from (0, 0) to (1, 1).

    Each edge is split at the point farthest above it, and only points above it are looked at again.
    """
    found, edges = [0, len(x) - 1], [(0, len(x) - 1, np.arange(1, len(x) - 1))]
    while edges:
        left, right, inner = edges.pop()
        run, rise = x[right] - x[left], y[right] - y[left]
        height = ((y[inner] - y[left]) * run - (x[inner] - x[left]) * rise) / (run + rise)
        above = height > _ON_EDGE
        if above.any():
            # Of several that are as far, the first is a corner, and the middle ones are not.
            corner = int(inner[np.argmax(above & (height >= height.max() - _ON_EDGE))])
            inner = inner[above]
            edges += [(left, corner, inner[inner < corner]), (corner, right, inner[inner > corner])]
            found.append(corner)
    return np.sort(found)


def turning_costs(fpr: Floats, tpr: Floats) -> Floats:
    """The probability costs at which each corner of a hull starts to be best, and then 1."""
    run, rise = np.diff(fpr), np.diff(tpr)
    return np.concatenate([[0], run / (run + rise), [1]])
