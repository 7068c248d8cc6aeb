"""The indices of signal detection, as functions of the hit rate and the false-alarm rate."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...core.binormal import Binormal, normal_density
from ...core.distributions import quantile, upper_tail
from ...core.estimate import UNBOUNDED, UNIT
from ...core.metrics import Metric
from ...inference.mover import mover_distance
from ...inference.pivots import ExplicitLimits, Pivot, Wald

_STEP = 1e-5
_LARGEST_EXPONENT = 700


@dataclass(frozen=True)
class DetectionIndex:
    """A function of the normal deviates of the two rates, which `shown` puts on its own scale."""

    label: str
    of: Callable[[float, float], float]
    bounds: tuple[float, float] = UNBOUNDED
    shown: Callable[[float], float] = float

    def pivot(self, rates: Sequence[Pivot], method: str) -> Pivot:
        """Its distribution from those of the two rates, by `"mover"` or `"wald"`."""
        hit, alarm = deviates = [quantile(rate.value) for rate in rates]
        centre = self.of(hit, alarm)
        if not np.isfinite(deviates).all():
            return Wald(self.shown(centre), math.nan, method=method)
        alone = (lambda z: self.of(z, alarm)), (lambda z: self.of(hit, z))
        each = list(zip(alone, rates, deviates, strict=True))
        se = math.hypot(
            *(_slope(of, z) * rate.se / float(normal_density(z)) for of, rate, z in each)
        )

        def limit(deviate: float) -> float:
            if method == "wald":
                return self.shown(min(centre + deviate * se, _LARGEST_EXPONENT))
            margin = mover_distance(np.array([_margin(of, rate, deviate) for of, rate, _ in each]))
            return self.shown(centre + math.copysign(margin, deviate))

        own_se = se * _slope(self.shown, centre)
        return ExplicitLimits(self.shown(centre), own_se, limit, method=method, bounds=self.bounds)


def _slope(function: Callable[[float], float], at: float) -> float:
    return (function(at + _STEP) - function(at - _STEP)) / (2 * _STEP)


def _margin(index: Callable[[float], float], rate: Pivot, deviate: float) -> float:
    """The index's largest change on the deviate's side, as one rate runs over its interval."""
    low, high = (quantile(rate.limit(sign * abs(deviate))) for sign in (-1, 1))
    centre, side = index(quantile(rate.value)), math.copysign(1, deviate)
    # β turns where a rate is one half, so its extreme may lie inside the rate's interval.
    return max(0, *(side * (index(z) - centre) for z in (low, high, min(max(0, low), high))))


def _a_prime_of_rates(hit: Any, alarm: Any) -> Any:
    above = np.real(hit) >= np.real(alarm)
    high, low = np.where(above, hit, alarm), np.where(above, alarm, hit)
    room = 4 * high * (1 - low)
    return 0.5 + (hit - alarm) * (1 + high - low) / np.where(room == 0, 1, room)


def _a_prime(hit: float, alarm: float) -> float:
    return float(_a_prime_of_rates(upper_tail(-hit), upper_tail(-alarm)))


# A′ is no sum of a term for each rate, as MOVER needs, and so takes a 2×2 table's interval.
A_PRIME = Metric(
    "A′", lambda tp, fn, fp, tn: _a_prime_of_rates(tp / (tp + fn), fp / (fp + tn)), by_class=True
)
INDICES = {
    "d_prime": DetectionIndex("d′", lambda hit, alarm: hit - alarm),
    "criterion": DetectionIndex("criterion c", lambda hit, alarm: -(hit + alarm) / 2),
    "beta": DetectionIndex(
        "β", lambda hit, alarm: (alarm**2 - hit**2) / 2, (0, math.inf), math.exp
    ),
    "a_prime": DetectionIndex("A′", _a_prime, UNIT),
    "auc": DetectionIndex(
        "AUC", lambda hit, alarm: hit - alarm, UNIT, lambda d: Binormal(d, 1).auc
    ),
}
