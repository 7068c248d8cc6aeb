"""Rank sums of many features at once: sort each class by value, and count in one merge."""

import numpy as np

from .arrays import Array, Floats
from .jit import compiled


def feature_sums(cases: Array, controls: Array, start: float, end: float) -> Floats:
    """Summarise each row of both arrays, which are sorted in place. NaN is left out.

    The answer's rows are: the number of cases and of controls; twice the pairs in which the case
    is higher; each class's summed squares of twice its wins, or losses; Σ(t³ − t) over groups of
    t ties; the most pairs that tie at one score; and the area from false-positive rate `start` to
    `end`, for higher and lower scores.
    """
    cases.sort(axis=1)
    controls.sort(axis=1)
    sums = np.empty((9, len(cases)))
    _merge(cases, controls, sums)
    _partial(cases, controls, start, end, sums)
    return sums


@compiled
def _merge(cases: Array, controls: Array, sums: Floats) -> None:
    for feature in range(len(cases)):
        x, y = cases[feature], controls[feature]
        m, n = len(x), len(y)
        while m and x[m - 1] != x[m - 1]:
            m -= 1
        while n and y[n - 1] != y[n - 1]:
            n -= 1
        i = j = 0
        wins = of_cases = of_controls = ties = 0.0
        tied_pairs = 0
        while i < m or j < n:
            level = y[j] if i == m else x[i] if j == n else min(x[i], y[j])
            # Counted without a branch first: which class comes next cannot be predicted.
            a = int(i < m and x[i] == level)
            b = int(j < n and y[j] == level)
            while i + a < m and x[i + a] == level:
                a += 1
            while j + b < n and y[j + b] == level:
                b += 1
            beats, beaten, tied = float(2 * j + b), float(2 * (m - i) - a), float(a + b)
            wins += a * beats
            of_cases += a * beats * beats
            of_controls += b * beaten * beaten
            ties += tied * tied * tied - tied
            tied_pairs = max(tied_pairs, a * b)
            i += a
            j += b
        sums[0, feature], sums[1, feature], sums[2, feature] = m, n, wins
        sums[3, feature], sums[4, feature], sums[5, feature] = of_cases, of_controls, ties
        sums[6, feature] = tied_pairs


@compiled
def _partial(cases: Array, controls: Array, start: float, end: float, sums: Floats) -> None:
    """Walk in from each end, as far as the range goes. Ties make a sloping stretch."""
    for feature in range(len(cases)):
        m, n = int(sums[0, feature]), int(sums[1, feature])
        for row, step, sign in ((7, -1, 1.0), (8, 1, -1.0)):
            x, y = cases[feature, :m][::step], controls[feature, :n][::step]
            i = j = 0
            area = 0.0
            while j < n and j < end * n:
                while i < m and sign * x[i] > sign * y[j]:
                    i += 1
                a, b = 0, 1
                while i + a < m and x[i + a] == y[j]:
                    a += 1
                while j + b < n and y[j + b] == y[j]:
                    b += 1
                left, right = max(j, start * n), min(j + b, end * n)
                if right > left:
                    area += (right - left) * (i + a * ((left + right) / 2 - j) / b)
                j += b
            sums[row, feature] = area / (float(m) * n)
