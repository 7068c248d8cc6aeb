"""Cohorts followed until an event, with the true values of what is estimated from them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

HORIZON = 1.0
_SCORES = np.linspace(-6, 6, 601)
_SHARES = np.exp(-(_SCORES**2) / 2) / np.exp(-(_SCORES**2) / 2).sum()
_EDGES = np.linspace(0, 1, 401) ** 3 * HORIZON
FORESEEN = 0.8
# The log of the factor on the hazard of being lost, by the score.
_LEAVERS = {
    "": lambda x: 0 * x,
    "low scores leave sooner": lambda x: -x,
    "low scores leave a little sooner": lambda x: -0.6 * x,
    "high scores leave sooner": lambda x: 0.7 * x,
    "the lowest third are discharged": lambda x: np.where(x < -0.43, 1.2, -0.6),
    "both ends leave sooner": lambda x: np.minimum(np.abs(x), 2) - 0.8,
}


@dataclass(frozen=True)
class Cohort:
    """A standard normal score x, and the constant hazard `rate`·exp(`slope`·x).

    Attributes:
        censoring: The hazard of being lost, which `leavers` makes depend on the score.
        competing: The hazard of a competing event, whatever the score.
        background: A further hazard of the event that the score does not foresee.
        ratings: Whether the score, and with it the hazard, has five levels.
        floor: The least score.
        design: "clusters", which share `icc` of their score and their luck, or "weights" for a
            sample that takes low scores a third as often.
    """

    n: int
    slope: float
    rate: float = 0.5
    censoring: float = 0.4
    leavers: str = ""
    competing: float = 0.0
    background: float = 0.0
    ratings: bool = False
    floor: float = -np.inf
    design: str = ""
    cluster_size: int = 4
    icc: float = 0.5

    def __str__(self):
        extras = {
            self.leavers: self.leavers,
            "competing risks": self.competing,
            "some events unforeseen": self.background,
            "ratings": self.ratings,
            f"{_SHARES @ (self.floor >= _SCORES):.0%} at a floor": self.floor > -np.inf,
            f"clusters of {self.cluster_size}": self.design == "clusters",
            "weights": self.design == "weights",
        }
        risk = _SHARES @ self.risk(self._x)
        lost = 1 - _SHARES @ np.exp(-self._losing(self._x) * HORIZON)
        start = f"{self.n:,} rows, risk {100 * risk:.2g}%, {lost:.0%} lost"
        return ", ".join([start, f"AUC {self.auc(HORIZON):.2f}", *filter(extras.get, extras)])

    @cached_property
    def per_class(self):
        """The expected number of cases seen by the horizon, or of controls if that is less."""
        x = self._x
        leaving = self.hazard(x) + self.competing + self._losing(x)
        followed = np.exp(-leaving * HORIZON)
        cases, others = (
            hazard / leaving * (1 - followed) for hazard in (self.hazard(x), self.competing)
        )
        return self.n * min(_SHARES @ cases, _SHARES @ (followed + others))

    def draw(self, random):
        """Times, events, the true score, a maker of noisy copies of it, and further arguments."""
        from scipy.special import log_ndtr

        more = {"cause": 1} if self.competing else {}
        x, luck = random.normal(size=(2, self.n))
        if self.design == "clusters":
            more["cluster"] = np.arange(self.n) // self.cluster_size
            shared = random.normal(size=(2, self.n))[:, more["cluster"]]
            x, luck = np.sqrt(1 - self.icc) * np.array([x, luck]) + np.sqrt(self.icc) * shared
        if self.design == "weights":
            x = np.abs(x) * np.where(random.random(self.n) < 0.75, 1, -1)
            more["weights"] = np.where(x < 0, 3.0, 1.0)

        def copy(foreseen=FORESEEN, graded=True):
            blurred = _blurred(x, foreseen, random)
            return self._graded(blurred) if graded else blurred

        score = self._graded(x)
        lost, other = random.exponential(size=(2, self.n))
        with np.errstate(divide="ignore"):
            ends = [
                lost / self._losing(score),
                -log_ndtr(luck) / self.hazard(score),
                other / self.competing,
            ]
        return np.min(ends, axis=0), np.argmin(ends, axis=0), score, copy, more

    def hazard(self, x):
        return self.rate * np.exp(self.slope * x) + self.background

    def risk(self, x, time=HORIZON):
        """The chance of the event by `time`."""
        return self.hazard(x) / (self.hazard(x) + self.competing) * (1 - self._free(x, time))

    def auc(self, time):
        risk = self.risk(self._x, time)
        wins, pairs = self._contest(risk, 1 - risk)
        return wins / pairs

    @cached_property
    def like_a_sign(self):
        """The correlation at which a copy has the AUC of the sign of a `FORESEEN` copy."""
        from scipy.optimize import brentq
        from scipy.special import ndtr

        risk = self.risk(self._x)
        cases, controls = (_SHARES * x / (_SHARES @ x) for x in (risk, 1 - risk))

        def slope(correlation):
            return correlation / np.sqrt(1 - correlation**2)

        of_sign = (1 + (cases - controls) @ ndtr(slope(FORESEEN) * _SCORES)) / 2
        gaps = (_SCORES[:, None] - _SCORES) / np.sqrt(2)
        return brentq(lambda r: cases @ ndtr(slope(r) * gaps) @ controls - of_sign, 0, FORESEEN)

    @cached_property
    def truths(self):
        """Every true value at `HORIZON`, or up to it. The threshold is 0.5."""
        x, risk = self._x, self.risk(self._x)
        # The grid's middle point at the threshold stands for scores on both sides of it.
        called = np.where(np.isclose(x, 0.5), 0.5, x > 0.5)
        tp, fn, fp, tn = (_SHARES @ (a * b) for a in (risk, 1 - risk) for b in (called, 1 - called))
        wins, pairs = self._contest(self.hazard(x) * self._free(x, 0.5), self._free(x, 0.5))
        brier = _SHARES @ (risk * (1 - risk))
        return {
            "harrell": self._concordance(self._losing(x)),
            "uno": self._concordance(0),
            "incident": wins / pairs,
            "sensitivity": tp / (tp + fn),
            "specificity": tn / (tn + fp),
            "ppv": tp / (tp + fp),
            "npv": tn / (tn + fn),
            "brier": brier,
            "scaled_brier": 1 - brier / ((tp + fn) * (fp + tn)),
            "risk": tp + fn,
            "aucs": {time: self.auc(time) for time in (0.5, 0.75, HORIZON)},
        }

    @property
    def _x(self):
        return self._graded(_SCORES)

    def _graded(self, x):
        return np.clip(np.floor(x + 0.501), -2, 2) if self.ratings else np.maximum(x, self.floor)

    def _losing(self, x):
        return self.censoring * np.exp(_LEAVERS[self.leavers](x))

    def _free(self, x, time):
        return np.exp(-(self.hazard(x) + self.competing) * time)

    def _contest(self, cases, controls):
        """The mass of the pairs that the case wins, and of all pairs."""
        level = np.unique(self._x, return_inverse=True)[1]
        cases, controls = (np.bincount(level, _SHARES * each) for each in (cases, controls))
        return cases @ (np.cumsum(controls) - controls / 2), cases.sum() * controls.sum()

    def _concordance(self, censoring):
        """Over the pairs that are seen under this hazard of censoring."""
        x, sums = self._x, np.zeros(2)
        for start, end in pairwise(_EDGES):
            time = (start + end) / 2
            leaving = self.hazard(x) + self.competing + censoring
            seen_competing = self.competing / leaving * -np.expm1(-leaving * time)
            cases = (self.risk(x, end) - self.risk(x, start)) * np.exp(-censoring * time)
            sums += self._contest(cases, np.exp(-leaving * time) + seen_competing)
        return sums[0] / sums[1]


@dataclass(frozen=True)
class Fading:
    """A log-normal marker whose log has a correlation of -0.7 with the log of the time.

    Its hazards are not proportional, and its incident AUC falls with time.
    """

    n: int

    def __str__(self):
        return f"{self.n:,} rows, a log-normal marker that fades"

    @property
    def per_class(self):
        """About the number of events seen by the horizon, and of rows followed beyond it."""
        return self.n / 3

    def draw(self, random):
        """As for `Cohort`."""
        x, luck = random.normal(size=(2, self.n))
        ends = [random.exponential(2.5, self.n), np.exp(-0.7 * x + np.sqrt(0.51) * luck)]

        def copy(foreseen=FORESEEN):
            return np.exp(_blurred(x, foreseen, random))

        return np.min(ends, axis=0), np.argmin(ends, axis=0), np.exp(x), copy, {}

    @cached_property
    def truths(self):
        """The incident AUC at time 0.5, and the concordance up to `HORIZON`."""
        from scipy.special import ndtr

        def contest(log_time):
            luck = (log_time + 0.7 * _SCORES) / np.sqrt(0.51)
            cases, controls = _SHARES * np.exp(-(luck**2) / 2), _SHARES * ndtr(-luck)
            return cases @ (np.cumsum(controls) - controls / 2), cases.sum() * controls.sum()

        middles = np.log(HORIZON) - 0.01 * (np.arange(700) + 0.5)
        wins, pairs = np.sum([*map(contest, middles)], axis=0)
        return {"incident": np.divide(*contest(np.log(0.5))), "uno": wins / pairs}


def _blurred(x, correlation, random):
    return correlation * x + np.sqrt(1 - correlation**2) * random.normal(size=len(x))


FADING = [Fading(100), Fading(1000)]
COHORTS = [
    Cohort(40, 0.4),
    Cohort(40, 1.5),
    Cohort(60, 4.0),
    Cohort(200, 1.0),
    Cohort(400, 1.0, rate=0.035),
    Cohort(150, 1.0, censoring=1.5),
    Cohort(100, 1.0, competing=0.5),
    Cohort(100, 1.0, ratings=True),
    Cohort(120, 1.0, design="clusters"),
    Cohort(120, 1.0, design="weights"),
    Cohort(400, 1.0, censoring=0.7, leavers="low scores leave sooner"),
    Cohort(100, 1.0, censoring=0.7, leavers="low scores leave sooner"),
    Cohort(2000, 1.0, censoring=0.7, leavers="low scores leave sooner"),
    Cohort(600, 1.0, censoring=0.7, leavers="high scores leave sooner"),
    Cohort(1000, 1.0, censoring=0.8),
    Cohort(1200, 1.0, design="clusters", cluster_size=40, icc=0.03),
    Cohort(400, 1.0, censoring=0.45, leavers="low scores leave sooner"),
    Cohort(2500, 1.0, rate=0.008),
]
JUDGED_FADING = [Fading(700)]
JUDGED = [
    Cohort(50, 1.2, rate=0.7, censoring=0.5),
    Cohort(300, 1.3, rate=0.4, censoring=0.8, leavers="low scores leave a little sooner"),
    Cohort(1500, 0.9, rate=0.4, censoring=0.6, leavers="the lowest third are discharged"),
    Cohort(250, 0.8, censoring=0.5, leavers="both ends leave sooner", competing=0.3),
    Cohort(900, 2.0, rate=0.15, censoring=0.6, background=0.25),
    Cohort(160, 1.5, rate=0.2, censoring=0.5, floor=0.25),
    Cohort(1000, 1.1, censoring=0.3, design="clusters", cluster_size=50, icc=0.05),
    Cohort(4000, 1.0, rate=0.003, censoring=0.3),
]
