"""Tests of whether groups differ in one characteristic. Every group given here has a row."""

import math
from typing import NamedTuple

import numpy as np

from ...core.distributions import chi_square_p
from ...core.rows import Rows
from ...inference.rao_scott import rao_scott
from ...kernels.arrays import Floats, Ints
from ..curves.api import roc

LEAST_EXPECTED = 5
RANDOM_TABLES = 100_000
_MOST_TABLES = 1_000_000
# Drawing a table takes memory for each of its subjects.
_MOST_SUBJECTS = 1_000_000


class GroupTest(NamedTuple):
    """A test's name and its p-value."""

    name: str
    p: float


def rank_test(rows: Rows, group: Ints, values: Floats, *, conventional: bool) -> GroupTest:
    """Mann and Whitney's test, as a curve gives it, or Kruskal and Wallis's."""
    if rows.simple and group.max() == 1:
        return GroupTest("Mann-Whitney", roc(group, values, counts=rows.counts).mann_whitney_p)
    level = np.unique(values, return_inverse=True)[1]
    mass = np.bincount(level, rows.masses)
    ranks = (np.cumsum(mass) - mass / 2)[level][None] / mass.sum()
    if not rows.simple:
        return GroupTest("design-based rank", _by_design(rows, group, ranks, conventional))
    statistic = _between(rows, group, ranks)[0] * (1 - 1 / rows.count())
    return GroupTest("Kruskal-Wallis", chi_square_p(statistic, group.max()))


def mean_test(rows: Rows, group: Ints, values: Floats, *, conventional: bool) -> GroupTest:
    """Welch's analysis of variance, which for two groups is his t test."""
    if not rows.simple:
        return GroupTest("design-based Wald", _by_design(rows, group, values[None], conventional))
    size = np.bincount(group, rows.masses)
    means, count = np.bincount(group, rows.masses * values) / size, len(size)
    squares = np.bincount(group, rows.masses * (values - means[group]) ** 2)
    name = "Welch t" if count == 2 else "Welch ANOVA"
    if size.min() < 2 or not squares.any():
        return GroupTest(name, math.nan)
    # A constant group has all the weight, which the floor gives it without dividing by 0.
    weight = size * (size - 1) / np.maximum(squares, 1e-15 * squares.max())
    share = weight / weight.sum()
    spread = np.sum((1 - share) ** 2 / (size - 1)) / (count**2 - 1)
    statistic = weight @ (means - share @ means) ** 2 / (1 + 2 * (count - 2) * spread)
    return GroupTest(name, chi_square_p(statistic, count - 1, 1 / (3 * spread)))


def category_test(rows: Rows, group: Ints, values: Floats, *, conventional: bool) -> GroupTest:
    """Pearson's test without a continuity correction, or Fisher's where a cell expects under 5."""
    category = np.unique(values, return_inverse=True)[1]
    if not rows.simple:
        indicators = np.equal.outer(np.arange(category.max()), category).astype(float)
        return GroupTest("Rao-Scott chi-square", _by_design(rows, group, indicators, conventional))
    table = np.zeros((group.max() + 1, category.max() + 1))
    np.add.at(table, (group, category), rows.masses)
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    if expected.min() < LEAST_EXPECTED and (exact := _fisher(table.astype(np.int64))):
        return exact
    statistic = np.sum((table - expected) ** 2 / expected)
    return GroupTest("chi-square", chi_square_p(statistic, group.max() * category.max()))


def _between(rows: Rows, group: Ints, series: Floats) -> tuple[float, Floats, Floats]:
    """The chi-square of the groups' means of `series`, the covariance it assumes, and the means.

    The covariance is of each group's means less the first group's. For ranks the statistic is
    Kruskal and Wallis's, and for indicators Pearson's.
    """
    size = np.bincount(group, rows.masses)
    means = np.array([np.bincount(group, rows.masses * each) / size for each in series]).T
    centred = series - (size @ means / size.sum())[:, None]
    within = (centred * rows.masses) @ centred.T / size.sum()
    assumed = np.kron(np.diag(1 / size[1:]) + 1 / size[0], within)
    gaps = (means[1:] - means[0]).ravel()
    return float(gaps @ np.linalg.solve(assumed, gaps)), assumed, means


def _by_design(rows: Rows, group: Ints, series: Floats, conventional: bool) -> float:
    """That chi-square, corrected by the influence values of the means, as an F test."""
    statistic, assumed, means = _between(rows, group, series)
    members = [group == each for each in range(len(means))]
    units = np.array([rows.effective_units(member) for member in members])
    if min(map(rows.units, members)) < 2:
        return math.nan
    df = max(units.min() - 1, 1)
    if conventional:
        units[:], df = rows.units(), rows.units() - 1
    factor = np.sqrt(units / np.maximum(units - 1, 1e-9)) / np.bincount(group, rows.masses)
    influence = (series - means[group].T) * factor[group]
    contrasts = [influence * (member - members[0].astype(float)) for member in members[1:]]
    return chi_square_p(*rao_scott(statistic, assumed, rows.products(np.vstack(contrasts))), df)


def _fisher(table: Ints) -> GroupTest | None:
    """The chance, given the margins, of a table no more likely than this one. None if too large."""
    from scipy.special import gammaln
    from scipy.stats import random_table

    limit = gammaln(table + 1).sum() * (1 - 1e-14) - 1e-7
    if (every := _log_factorials(table)) is not None:
        chance = np.exp(every.min() - every)
        return GroupTest("Fisher exact", float(chance[every >= limit].sum() / chance.sum()))
    if table.sum() > _MOST_SUBJECTS:
        return None
    tables = random_table(table.sum(axis=1), table.sum(axis=0), seed=np.random.default_rng(0))
    batches = (tables.rvs(RANDOM_TABLES // 100) for _ in range(100))
    count = sum(np.count_nonzero(gammaln(x + 1).sum(axis=(1, 2)) >= limit) for x in batches)
    return GroupTest("Fisher Monte Carlo", (count + 1) / (RANDOM_TABLES + 1))


def _log_factorials(table: Ints) -> Floats | None:
    """Σ log(cell!) of every table with these margins, filled cell by cell. None if too many."""
    from scipy.special import gammaln

    table = table if len(table) >= table.shape[1] else table.T
    left, total = table.sum(axis=0)[None], np.zeros(1)
    for size in np.sort(table.sum(axis=1))[:-1]:
        wanted = np.full(len(left), size)
        for column in range(table.shape[1]):
            least = np.maximum(wanted - left[:, column + 1 :].sum(axis=1), 0)
            choices = np.minimum(wanted, left[:, column]) - least + 1
            if choices.sum() > _MOST_TABLES:
                return None
            parent = np.repeat(np.arange(len(left)), choices)
            cell = np.arange(len(parent)) - (np.cumsum(choices) - choices - least)[parent]
            left, wanted = left[parent], wanted[parent] - cell
            total = total[parent] + gammaln(cell + 1)
            left[:, column] -= cell
    found: Floats = total + gammaln(left + 1).sum(axis=1)
    return found
