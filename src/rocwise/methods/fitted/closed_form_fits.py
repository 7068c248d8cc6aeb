"""A binormal curve from the classes' moments, or from a straight line on probit axes.

Every fit takes the masses of the positives and the negatives at each level (2 × levels), from the
most positive level down, with each class's masses summing to its number of rows.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ...core.binormal import Binormal, normal_density
from ...core.tally import rates
from ...kernels.arrays import Floats
from ...kernels.ordering import cumulative_totals


@dataclass(frozen=True, eq=False)
class BinormalFit:
    """A binormal curve, with what is known of its sampling error.

    Attributes:
        covariance: That of a and b, if the model is true and the rows are independent.
        derivatives: Those of a and b by each mass (2 × 2 × levels), up to a constant in each class.
        edges: The fitted Φ⁻¹(false-positive rate) between categories, for a likelihood fit.
        failure: Why there is no curve, if there is none.
    """

    curve: Binormal
    covariance: Floats
    derivatives: Callable[[], Floats]
    edges: Floats = field(default_factory=lambda: np.empty(0))
    log_likelihood: float = math.nan
    failure: str = ""

    @classmethod
    def failed(cls, masses: Floats, reason: str) -> "BinormalFit":
        """A fit whose parameters are NaN."""
        unknown = np.broadcast_to(np.nan, (2, *masses.shape))
        curve = Binormal(math.nan, math.nan)
        return cls(curve, np.full((2, 2), np.nan), lambda: unknown, failure=reason)


def by_moments(masses: Floats, scores: Floats) -> BinormalFit:
    """From each class's mean and standard deviation. Higher `scores` point to the condition."""
    if np.count_nonzero(masses, axis=1).min() < 2:
        return BinormalFit.failed(masses, "the scores of one class do not vary")
    sizes = masses.sum(axis=1, keepdims=True)
    means = masses @ scores[:, None] / sizes
    sds = np.sqrt(np.sum(masses * (scores - means) ** 2, axis=1, keepdims=True) / (sizes - 1))
    a, b = float((means[0, 0] - means[1, 0]) / sds[0, 0]), float(sds[1, 0] / sds[0, 0])

    def derivatives() -> Floats:
        standard = (scores - means) / sds
        mean, log_sd = standard / sizes, standard**2 / (2 * (sizes - 1))
        return np.array([[mean[0] - a * log_sd[0], -b * mean[1]], [-b * log_sd[0], b * log_sd[1]]])

    curve = Binormal(a, b)
    return BinormalFit(curve, curve.covariance(*sizes[:, 0]), derivatives)


def by_least_squares(masses: Floats) -> BinormalFit:
    """From the regression of Φ⁻¹(false-positive rate) on Φ⁻¹(sensitivity), over inner points."""
    from scipy.special import ndtri

    points = rates(cumulative_totals(masses))[:, 1:]
    inner = np.all((points > 0) & (points < 1), axis=0) & masses.any(axis=0)
    x, y = deviates = ndtri(points[:, inner])
    if not inner.any() or not np.ptp(deviates, axis=1).all():
        return BinormalFit.failed(
            masses, "the curve's inner points are too few to give a line a slope"
        )
    dx, dy = x - x.mean(), y - y.mean()
    b = float(dx @ dx / (dx @ dy))
    curve, sizes = Binormal(float(x.mean() - b * y.mean()), b), masses.sum(axis=1)

    def derivatives() -> Floats:
        of_b = np.array([2 * dx - b * dy, -b * dx]) / (dx @ dy)
        of_a = np.array([[1], [-b]]) / len(x) - y.mean() * of_b
        by_rate = np.zeros((2, *masses.shape))
        by_rate[..., inner] = np.array([of_a, of_b]) / normal_density(deviates)
        # A row raises its class's rate at its own point and at every later one.
        found: Floats = np.cumsum(by_rate[..., ::-1], axis=-1)[..., ::-1] / sizes[:, None]
        return found

    return BinormalFit(curve, curve.covariance(*sizes), derivatives)
