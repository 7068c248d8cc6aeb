"""The maximum-likelihood binormal fit to ordered categories (Dorfman and Alf 1969).

The parameters are a, b and one edge between each two categories. An edge meets only its two
neighbours, a and b in the likelihood, so a Newton step is one tridiagonal solve and a 2×2 one.
"""

import math
from dataclasses import dataclass

import numpy as np

from ...core.binormal import Binormal, normal_density
from ...core.caching import cached
from ...core.tally import rates
from ...kernels.arrays import Floats, Ints
from ...kernels.ordering import areas, cumulative_totals
from .closed_form_fits import BinormalFit

# Up to this many distinct scores are ratings, each of which keeps a category of its own.
MOST_RATINGS = 20
_MOST_STEPS = 1000
_MOST_HALVINGS = 30
# For each row: a step that promises less is lost in the rounding of the log-likelihood.
_NEGLIGIBLE_GAIN = 1e-12
_DEGENERATE = (
    "the likelihood has no single maximum, because the classes overlap in too few places "
    "(degenerate data)"
)


def by_likelihood(masses: Floats) -> BinormalFit:
    """The fit to masses per level. It depends on the order of the levels alone."""
    category = categories(masses)
    counts = np.array([np.bincount(category, each) for each in masses], float)
    if _is_degenerate(counts):
        return BinormalFit.failed(masses, _DEGENERATE)
    maximum = _maximize(_start(counts))
    if maximum is None:
        return BinormalFit.failed(
            masses, "the search for the likelihood's maximum did not converge"
        )
    information, shift = maximum.profile(observed=True)
    covariance = np.linalg.inv(information).astype(float)

    def derivatives() -> Floats:
        return np.array([maximum.scores(step, -shift @ step) for step in covariance])[..., category]

    return BinormalFit(
        maximum.curve, covariance, derivatives, maximum.edges, maximum.log_likelihood
    )


def categories(masses: Floats) -> Ints:
    """Each level's category. Joining a run of one class changes neither a nor b (Metz 1998)."""
    kind = (masses[0] > 0) + 2 * (masses[1] > 0)
    held = np.flatnonzero(kind)
    starts = np.zeros(len(kind), bool)
    differs = (np.diff(kind[held]) != 0) | (kind[held[1:]] == 3)
    starts[held[1:]] = differs | (len(kind) <= MOST_RATINGS)
    return np.cumsum(starts)


def category_probabilities(deviates: Floats) -> Floats:
    """The standard normal mass between rising edges, along the last axis."""
    from scipy.special import ndtr

    # Each side of 0 is measured from its own tail, so that a far category keeps its digits.
    above = deviates > 0
    tails = np.where(above, -1, 1) * ndtr(-np.abs(deviates))
    found: Floats = np.diff(tails, prepend=0, append=0) + np.diff(1.0 * above, prepend=0, append=1)
    return found


@dataclass(frozen=True, eq=False)
class _Likelihood:
    """The likelihood at one value of the parameters. Arrays hold the positives first."""

    counts: Floats
    curve: Binormal
    edges: Floats

    @cached
    def deviates(self) -> Floats:
        return np.array([self.curve.a + self.curve.b * self.edges, self.edges])

    @cached
    def probabilities(self) -> Floats:
        """Each cell's probability, or 1 where it is empty and so takes no part."""
        return np.where(self.counts > 0, category_probabilities(self.deviates), 1)

    @cached
    def log_likelihood(self) -> float:
        if not self.probabilities.min() > 0:
            return -math.inf
        return float(np.sum(self.counts * np.log(self.probabilities)))

    @cached
    def slopes(self) -> Floats:
        """The log-likelihood's derivative by each class's deviates."""
        return -normal_density(self.deviates) * np.diff(self.counts / self.probabilities)

    @cached
    def design(self) -> Floats:
        """The derivatives of the positives' deviates by a and b."""
        return np.column_stack([np.ones_like(self.edges), self.edges])

    @cached
    def bands(self) -> tuple[Floats, Floats]:
        """The diagonal and the off-diagonal of each class's information on its deviates."""
        height = normal_density(self.deviates)
        weight = self.counts / self.probabilities / self.probabilities
        diagonal = height**2 * (weight[:, :-1] + weight[:, 1:]) + self.deviates * self.slopes
        return diagonal, -height[:, :-1] * height[:, 1:] * weight[:, 1:-1]

    def solve(self, right: Floats) -> Floats:
        """`right` divided by the information on the edges; NaN where that is singular."""
        from scipy.linalg.lapack import dptsv

        diagonal, beside = (self.curve.b**2 * band[0] + band[1] for band in self.bands)
        *_, solution, trouble = dptsv(diagonal, beside, right)
        return np.full_like(right, np.nan) if trouble else np.asarray(solution, float)

    def profile(self, *, observed: bool) -> tuple[Floats, Floats]:
        """The information on a and b with the edges free, and how far the edges fall with each.

        Without `observed`, the one term that can make it indefinite is left out.
        """
        (diagonal, _), (beside, _) = self.bands
        product = diagonal[:, None] * self.design
        product[:-1] += beside[:, None] * self.design[1:]
        product[1:] += beside[:, None] * self.design[:-1]
        border = self.curve.b * product
        border[:, 1] -= observed * self.slopes[0]
        shift = self.solve(border)
        return self.design.T @ product - border.T @ shift, shift

    def newton(self) -> tuple[Floats, Floats, float]:
        """The step in a and b, that in the edges, and twice the gain that they promise."""
        information, shift = self.profile(observed=True)
        if not _is_definite(information):
            information, shift = self.profile(observed=False)
        if not _is_definite(information):
            return np.zeros(2), self.edges, math.nan
        by_line = self.slopes[0] @ self.design
        by_edges = self.curve.b * self.slopes[0] + self.slopes[1]
        line = np.linalg.solve(information, by_line - by_edges @ shift).astype(float)
        edges = self.solve(by_edges) - shift @ line
        return line, edges, float(line @ by_line + edges @ by_edges)

    def moved(self, line: Floats, edges: Floats) -> "_Likelihood":
        """The likelihood after a step, damped so that b and the edges' gaps stay positive."""
        rebuilt = cumulative_totals(_grown(np.diff(self.edges), np.diff(edges)))
        rebuilt += np.mean(self.edges + edges - rebuilt)
        curve = Binormal(float(self.curve.a + line[0]), float(_grown(self.curve.b, line[1])))
        return _Likelihood(self.counts, curve, rebuilt)

    def scores(self, line: Floats, edges: Floats) -> Floats:
        """The derivative of each cell's log-probability in the direction of a step."""
        moves = np.array([self.design @ line + self.curve.b * edges, edges])
        changes: Floats = np.diff(normal_density(self.deviates) * moves, prepend=0, append=0)
        return changes / self.probabilities


def _grown(size: Floats | float, change: Floats) -> Floats:
    return np.where(change >= 0, size + change, size * size / (size + np.abs(change)))


def _is_definite(matrix: Floats) -> bool:
    return bool(matrix[0, 0] > 0 and matrix[0, 0] * matrix[1, 1] > matrix[0, 1] * matrix[1, 0])


def _is_degenerate(counts: Floats) -> bool:
    """True if a horizontal or vertical line, which the model only approaches, fits exactly."""
    points = rates(cumulative_totals(counts))
    inner = (points > 0) & (points < 1)
    return any(len(np.unique(points[1 - side, inner[side]])) < 2 for side in (0, 1))


def _start(counts: Floats) -> _Likelihood:
    """Equal spreads with the data's AUC, and edges that give each category its share of rows."""
    from scipy.special import ndtr

    auc = float(areas(counts[:1], counts[1:], large=False)[0])
    curve, sizes = Binormal.of(min(max(auc, 1e-9), 1 - 1e-9)), counts.sum(axis=1)
    grid = np.linspace(-8 - abs(curve.a), 8 + abs(curve.a), 400)
    pooled = sizes[0] * ndtr(curve.a + grid) + sizes[1] * ndtr(grid)
    return _Likelihood(counts, curve, np.interp(np.cumsum(counts.sum(axis=0))[:-1], pooled, grid))


def _maximize(current: _Likelihood) -> _Likelihood | None:
    """The maximum by Newton's method with step halving, or None if it is not reached."""
    negligible = _NEGLIGIBLE_GAIN * current.counts.sum()
    # A step too far overflows, and is then refused for its likelihood.
    with np.errstate(all="ignore"):
        for _ in range(_MOST_STEPS):
            line, edges, gain = current.newton()
            if gain < negligible:
                maximum = current.moved(line, edges)
                return maximum if _is_definite(maximum.profile(observed=True)[0]) else None
            trials = (current.moved(line / 2**k, edges / 2**k) for k in range(_MOST_HALVINGS))
            higher = (each for each in trials if each.log_likelihood > current.log_likelihood)
            if math.isnan(gain) or (found := next(higher, None)) is None:
                return None
            current = found
    return None
