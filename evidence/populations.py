"""Two classes whose true curve is known, under each kind of design."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, stdtr

# Scores at which the true curve is traced: close together near 0, and far into heavy tails.
_GRID = 3 * np.sinh(np.linspace(-8, 8, 16001))


@dataclass(frozen=True)
class Setting:
    """m positives against n negatives, which are N(0, 1). Positives are shifted to give `auc`.

    Attributes:
        spread: The positives' SD.
        design: "continuous"; "ratings", on five points; "sign", which is 1 above the floor and 0
            at it; "weights", where low scores are sampled a third as often as high ones; and
            "clusters" and "mixed clusters", which are of one class, or hold both at random.
        healthy: The share of the positives that are distributed as the negatives are.
        floor: The share of the negatives below a limit of detection, where all scores tie.
        tails: The degrees of freedom of Student's t, in place of the normal distribution.
        cluster_size: The rows in a cluster.
        icc: The correlation within a cluster.
        uneven: Whether clusters are alternately 0.4 and 1.6 times that size.
    """

    m: int
    n: int
    auc: float
    spread: float = 1.0
    design: str = "continuous"
    healthy: float = 0.0
    floor: float = 0.0
    tails: float = math.inf
    cluster_size: int = 3
    icc: float = 0.5
    uneven: bool = False

    def __str__(self):
        uneven = "about " * self.uneven
        clusters = f" of {uneven}{self.cluster_size}, ICC {self.icc:g}" * (
            "clusters" in self.design
        )
        parts = {
            f"{self.m:,} v {self.n:,}, AUC {self.auc:g}": True,
            f"SD ratio {self.spread:g}": self.spread != 1,
            f"{self.healthy:.0%} of cases look healthy": self.healthy,
            f"{self.floor:.0%} of controls at a floor": self.floor,
            f"t tails on {self.tails:g} df": self.tails < math.inf,
            f"{self.design}{clusters}": self.design != "continuous",
        }
        return ", ".join(text for text, applies in parts.items() if applies)

    @property
    def per_class(self):
        return min(self.m, self.n)

    @cached_property
    def mean(self):
        """The shift of the positives that do not look healthy."""
        if not self.healthy and self.tails == math.inf:
            return ndtri(self.auc) * math.hypot(1, self.spread)
        fpr = self._above(_GRID[::-1])
        return brentq(lambda x: np.trapezoid(self._hits(_GRID[::-1], x), fpr) - self.auc, -20, 200)

    @cached_property
    def limit(self):
        """The score at the floor."""
        return np.interp(self.floor, 1 - self._above(_GRID), _GRID) if self.floor else -np.inf

    @cached_property
    def cuts(self):
        """The latent scores between ratings, or between a sign's absence and its presence."""
        if self.design == "sign":
            return np.array([self.limit])
        return np.linspace(-0.5, self.mean + 0.5 * self.spread, 4)

    @property
    def discrete(self):
        return self.design in ("ratings", "sign")

    def rates(self, threshold):
        """The true sensitivity and specificity of `score >= threshold`."""
        if self.discrete:
            places = np.clip(np.ceil(threshold), 0, len(self.cuts) + 1).astype(int)
            latent = np.r_[-np.inf, self.cuts, np.inf][places]
        else:
            latent = np.where(np.asarray(threshold) <= self.limit, -np.inf, threshold)
        return self._hits(latent, self.mean), 1 - self._above(latent)

    @cached_property
    def curve(self):
        """The true false-positive rates and sensitivities, from (0, 0) to (1, 1)."""
        cuts = self.cuts if self.discrete else np.unique(np.maximum(_GRID, self.limit))
        cuts = np.r_[np.inf, cuts[::-1], -np.inf]
        return self._above(cuts), self._hits(cuts, self.mean)

    @cached_property
    def true_auc(self):
        """`auc`, less what ratings and floors lose by their ties."""
        return float(np.trapezoid(self.curve[1], self.curve[0]))

    def matched(self, figure, **changes):
        """A setting of another shape, whose `auc` is such that `figure(setting)` is the same."""
        other = replace(self, **changes)
        ends = 0.3, 1 - other.healthy / 2 - 1e-4
        auc = brentq(lambda x: figure(replace(other, auc=x)) - figure(self), *ends)
        return replace(other, auc=auc)

    def draw(self, random, scores=1, correlation=0.6, fixed_classes=True):
        """The truth, that many equally good scores, and the arguments for the design.

        `scores` may instead list a setting for each score, to give it that one's distributions.
        Figures that depend on prevalence need `fixed_classes=False`: m and n are then expected.
        """
        shapes = [self] * scores if isinstance(scores, int) else scores
        size, m, design = self.m + self.n, self.m, {}
        step = self.cluster_size * (1 + self.uneven) if self.design == "clusters" else 1
        if not fixed_classes:
            m = step * int(np.clip(random.binomial(size // step, m / size), 2, size // step - 2))
        truth = np.arange(size) < m
        mixing = np.linalg.cholesky(correlation + (1 - correlation) * np.eye(len(shapes)))
        noise = random.normal(size=(len(shapes), size))
        if "clusters" in self.design:
            pair, place = np.divmod(np.arange(size), 2 * self.cluster_size)
            first = self.cluster_size * (0.4 if self.uneven else 1)
            cluster = design["cluster"] = 2 * pair + (place >= first)
            shared = random.normal(size=(len(shapes), cluster[-1] + 1))[:, cluster]
            noise = math.sqrt(self.icc) * shared + math.sqrt(1 - self.icc) * noise
            truth = random.permutation(truth) if self.design == "mixed clusters" else truth
        if self.design == "weights":
            low = random.random(size) < 0.25
            noise[0] = np.abs(noise[0]) * np.where(low, -1, 1)
            design["weights"] = np.where(low, 3.0, 1.0)
        values = [x._scores(truth, row) for x, row in zip(shapes, mixing @ noise, strict=True)]
        return truth, np.array(values), design

    def _scores(self, truth, deviates):
        """The scores at these standard normal deviates of their own classes."""
        if self.healthy or self.tails < math.inf:
            cases, controls = (np.interp(deviates, each, _GRID) for each in self._deviates)
            values = np.where(truth, cases, controls)
        else:
            values = np.where(truth, self.spread, 1) * deviates + self.mean * truth
        return self.cuts.searchsorted(values) if self.discrete else np.maximum(values, self.limit)

    @cached_property
    def _deviates(self):
        shares = self._hits(_GRID, self.mean), self._above(_GRID)
        return [np.clip(-ndtri(above), -9, 9) for above in shares]

    def _above(self, x):
        return ndtr(-x) if self.tails == math.inf else stdtr(self.tails, -x)

    def _hits(self, x, mean):
        shifted = self._above((x - mean) / self.spread)
        return shifted + self.healthy * (self._above(x) - shifted)


# The settings that methods are designed on.
SETTINGS = [
    *(
        Setting(m, n, auc)
        for m, n in [(10, 10), (25, 25), (20, 400), (100, 100)]
        for auc in (0.6, 0.85, 0.97)
    ),
    Setting(15, 45, 0.8, 2.0),
    Setting(20, 400, 0.8, 2.0),
    Setting(50, 50, 0.9, 0.5),
    Setting(20, 20, 0.75, design="ratings"),
    Setting(40, 160, 0.93, design="ratings"),
    Setting(45, 45, 0.8, design="clusters"),
    Setting(60, 120, 0.9, design="mixed clusters"),
    Setting(40, 80, 0.8, design="weights"),
    Setting(30, 30, 0.8, floor=0.75),
    Setting(40, 40, 0.8, tails=2),
    Setting(25, 5000, 0.955, healthy=0.08),
    Setting(200, 200, 0.8),
    Setting(200, 200, 0.93),
    Setting(200, 200, 0.84, healthy=0.3),
    Setting(200, 2000, 0.85, 1.5),
    Setting(1000, 1000, 0.8, design="mixed clusters", cluster_size=67, icc=0.02),
    Setting(400, 400, 0.8, design="clusters", cluster_size=20, icc=0.2, uneven=True),
]

# The settings that they are judged on. See `Study` before you run or change these.
JUDGED = [
    Setting(14, 18, 0.78),
    Setting(35, 60, 0.94, 1.4),
    Setting(30, 600, 0.76, healthy=0.2),
    Setting(70, 50, 0.82, design="ratings"),
    Setting(45, 70, 0.78, floor=0.55),
    Setting(90, 140, 0.72, 0.7, "weights"),
    Setting(300, 300, 0.88, tails=3),
    Setting(250, 400, 0.79, healthy=0.35),
    Setting(1500, 1200, 0.74, 1.3),
    Setting(600, 1400, 0.85, design="mixed clusters", cluster_size=50, icc=0.1, uneven=True),
]
