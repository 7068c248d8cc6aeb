"""Predicted risks whose true calibration is known.

Each setting has `curves(random, count)`, for that many equally good models of the same subjects;
`population`, the predicted and the true risk on a fine grid with each point's probability; and
`weaker`, a setting that draws the same subjects from the same seed.
"""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import expit, logit

import rocwise as rw

from .populations import Setting


@dataclass(frozen=True)
class Model:
    """Risks from a setting's scores, by the logistic model that is right for binormal ones.

    For those, the true logit is `intercept + slope × the predicted one`.
    """

    setting: Setting
    intercept: float = 0.0
    slope: float = 1.0

    def __str__(self):
        line = f", true logit {self.intercept:g} + {self.slope:g} × predicted"
        distorted = (self.intercept, self.slope) != (0, 1)
        return f"{self.setting}{', calibrated' if self.calibrated else line * distorted}"

    @property
    def calibrated(self):
        return np.abs(self.population[0] - self.population[1]) @ self.population[2] < 1e-6

    @property
    def per_class(self):
        return self.setting.per_class

    @property
    def weaker(self):
        return replace(self, setting=replace(self.setting, auc=self.setting.auc - 0.07))

    def curves(self, random, count=1):
        truth, scores, design = self.setting.draw(random, count, fixed_classes=False)
        return [rw.roc(truth, self._risk(score), **design) for score in scores]

    @cached_property
    def population(self):
        setting, rate = self.setting, self.setting.m / (self.setting.m + self.setting.n)
        edges = 3 * np.sinh(np.linspace(-4, 4, 40_001))
        sensitivity, specificity = setting.rates(edges)
        events, others = -rate * np.diff(sensitivity), (1 - rate) * np.diff(specificity)
        scores, mass = np.maximum((edges[1:] + edges[:-1]) / 2, setting.limit), events + others
        some = mass > 1e-14
        return self._risk(scores[some]), events[some] / mass[some], mass[some] / mass.sum()

    def _risk(self, score):
        mean, odds = self.setting.mean, self.setting.m / self.setting.n
        binormal = math.log(odds) + mean * (score - mean / 2)
        return expit(np.clip((binormal - self.intercept) / self.slope, -20, 20))


@dataclass(frozen=True)
class Validation:
    """A cohort whose true logit is logit(`median`) + sd·z + wave·sin(pace·z), for a normal z.

    The models leave out the wave, and see z through a marker with the correlation `seen`. Each of
    the `centres` adds to the true logit a normal effect of SD 0.4, which they leave out too.
    """

    n: int
    median: float
    sd: float
    wave: float = 0.0
    pace: float = 0.0
    centres: int = 0
    seen: float = 1.0

    def __str__(self):
        parts = {
            f"{self.n:,} rows, median risk {self.median:g}, SD of logits {self.sd:g}": True,
            f"a wave of {self.wave:g} sin {self.pace:g}z": self.wave,
            f"{self.centres} centres that differ in risk": self.centres,
        }
        return ", ".join(text for text, applies in parts.items() if applies)

    @property
    def calibrated(self):
        return not (self.wave or self.centres) and self.seen == 1

    @property
    def per_class(self):
        rate = self.population[1] @ self.population[2]
        return self.n * min(rate, 1 - rate)

    @property
    def weaker(self):
        return replace(self, seen=0.8 * self.seen)

    def curves(self, random, count=1):
        z, cluster = random.normal(size=self.n), np.arange(self.n) % max(self.centres, 1)
        effect = random.normal(size=self.centres)[cluster] if self.centres else 0
        truth = random.random(self.n) < self._true_risk(z, effect)
        markers = self._blurred(z, random.normal(size=(count, self.n)))
        design = {"cluster": cluster} if self.centres else {}
        return [rw.roc(truth, self._risk(marker), **design) for marker in markers]

    @cached_property
    def population(self):
        marker, (nodes, weights) = np.linspace(-6, 6, 12_001), hermegauss(15)
        true = self._true_risk(self._blurred(marker[:, None, None], nodes[:, None]), nodes)
        mass, weights = np.exp(-(marker**2) / 2), weights / weights.sum()
        return self._risk(marker), true @ weights @ weights, mass / mass.sum()

    def _blurred(self, z, noise):
        return self.seen * z + math.sqrt(1 - self.seen**2) * noise

    def _risk(self, marker):
        return expit(logit(self.median) + self.sd * self.seen * marker)

    def _true_risk(self, z, effect):
        wave = self.wave * np.sin(self.pace * z)
        return expit(logit(self.median) + self.sd * z + wave + 0.4 * bool(self.centres) * effect)
