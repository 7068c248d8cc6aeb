"""The intervals and tests of a screen."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import stdtr

import rocwise as rw

from ..populations import Setting as Population
from ..simulation import Study, covers, rejects

_FEATURES = 30


@dataclass(frozen=True)
class Setting:
    """One feature from this population, and a screen of thirty whose classes are like its controls.

    For power, the first of the thirty is shifted in the positives. "correlated" features share half
    of their variance. Of "gaps", a fifth are missing.
    """

    population: Population
    design: str = ""

    def __str__(self):
        return f"{self.population}, {self.design}" if self.design else str(self.population)

    @property
    def per_class(self):
        return self.population.per_class

    @cached_property
    def screens(self):
        """The populations of the features: none related, and then the first."""
        null = replace(self.population, auc=0.5, spread=1.0, healthy=0.0)
        step = 0.95 * math.sqrt(1 / null.m + 1 / null.n)
        return [null] * _FEATURES, [replace(null, auc=0.5 + step), *[null] * (_FEATURES - 1)]

    def draw(self, random, populations):
        correlation = 0.5 * (self.design == "correlated")
        truth, values, _ = self.population.draw(random, populations, correlation)
        if self.design == "gaps":
            values[random.random(values.shape) < 0.2] = np.nan
        return truth, values.T


def _welch(truth, values):
    classes = [x[~np.isnan(x)] for x in (values[truth], values[~truth])]
    parts = np.array([x.var(ddof=1) / len(x) for x in classes])
    with np.errstate(divide="ignore", invalid="ignore"):
        df = parts.sum() ** 2 / np.sum(parts**2 / [len(x) - 1 for x in classes])
        return 2 * stdtr(df, -abs(classes[0].mean() - classes[1].mean()) / parts.sum() ** 0.5)


def screened(setting, random):
    related = rw.screen(*setting.draw(random, 1), missing="drop")
    drawn = [setting.draw(random, each) for each in setting.screens]
    drawing = {"permute": True, "resamples": 99, "seed": int(random.integers(1, 2**32))}
    both = [rw.screen(*each, direction="either", missing="drop", **drawing) for each in drawn]
    bonferroni = rejects(*(np.nanmin(x.p) * _FEATURES for x in both))
    true = setting.population.true_auc
    return {
        "AUC of a screened feature": covers(related.estimate(0), true),
        "(AUC of a screened feature: DeLong's interval)": covers(
            related._conventional().estimate(0), true
        ),
        "Mann-Whitney test of a feature": rejects(*(x.p[0] for x in both)),
        "(Mann-Whitney test of a feature: Welch's t test)": rejects(
            *(_welch(truth, values[:, 0]) for truth, values in drawn)
        ),
        "Any q under 0.05": rejects(*(np.nanmin(x.q) for x in both)),
        "(Any q under 0.05: Bonferroni)": bonferroni,
        # With 99 permutations the test has the level 5% where it rejects at p = 0.05.
        "Best AUC against permutations": rejects(*(x.chance.p - 1e-9 for x in both)),
        "(Best AUC against permutations: Bonferroni)": bonferroni,
    }


SETTINGS = [
    Setting(Population(10, 10, 0.85)),
    Setting(Population(10, 10, 0.6), "gaps"),
    Setting(Population(25, 25, 0.97), "correlated"),
    Setting(Population(20, 400, 0.8)),
    Setting(Population(20, 200, 0.7, floor=0.7)),
    Setting(Population(100, 100, 0.9), "gaps"),
    Setting(Population(200, 200, 0.8)),
]
JUDGED = [
    Setting(Population(12, 15, 0.8)),
    Setting(Population(30, 24, 0.9, 1.5), "gaps"),
    Setting(Population(40, 70, 0.8, floor=0.85)),
    Setting(Population(15, 450, 0.78, healthy=0.2), "correlated"),
    Setting(Population(210, 240, 0.86, tails=3)),
    Setting(Population(260, 200, 0.73, floor=0.4), "correlated"),
]

STUDIES = [Study("screened", SETTINGS, screened, 1500, JUDGED)]
