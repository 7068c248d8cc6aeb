"""Means of AUCs over several classes, and their comparison."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr, ndtri, stdtr, stdtrit

import rocwise as rw

from ..simulation import Study, covers, rejects


class Model(NamedTuple):
    """Scores that are raised by `step`, and then have this SD."""

    step: float
    spread: float = 1.0


@dataclass(frozen=True)
class Setting:
    """Classes of these expected sizes. Each score is N(0, 1), and higher in its own class.

    The first class stands out half as far again as the others, whose AUC is `auc` where scores are
    normal. A single score over ordered classes rises by that step from each class to the next.

    Attributes:
        design: A row's scores have a fixed sum, as a model's log-probabilities nearly do, unless
            they are "unrelated scores". "clusters" are of one class, and "mixed clusters" hold any.
            Under "weights", rows whose first score is low are sampled a third as often.
        healthy: The share of the rows whose score is not raised.
        floor: The share of the scores that are not raised which tie at a floor.
        tails: The degrees of freedom of Student's t, in place of the normal distribution.
    """

    sizes: tuple[int, ...]
    auc: float
    design: str = "independent"
    cluster_size: int = 3
    icc: float = 0.5
    healthy: float = 0.0
    floor: float = 0.0
    tails: float = math.inf

    def __str__(self):
        clusters = f" of {self.cluster_size}, ICC {self.icc:g}" * ("clusters" in self.design)
        parts = {
            " v ".join(f"{size:,}" for size in self.sizes) + f", AUC {self.auc:g}": True,
            f"{self.design}{clusters}": self.design != "independent",
            f"{self.healthy:.0%} of rows do not stand out": self.healthy,
            f"{self.floor:.0%} at a floor": self.floor,
            f"t tails on {self.tails:g} df": self.tails < math.inf,
        }
        return ", ".join(text for text, applies in parts.items() if applies)

    @property
    def per_class(self):
        return min(self.sizes)

    @cached_property
    def shares(self):
        return np.array(self.sizes) / sum(self.sizes)

    @cached_property
    def lifts(self):
        """How many steps each class's own score is raised."""
        return np.r_[1.5, np.ones(len(self.sizes) - 1)]

    def draw(self, random, models):
        """The classes, the models' correlated noise (models × rows × classes), and the design."""
        count, step = len(self.sizes), self.cluster_size if self.design == "clusters" else 1
        while (drawn := random.multinomial(sum(self.sizes) // step, self.shares)).min() < 2:
            pass
        truth, design = np.repeat(np.arange(count), drawn * step), {}
        noise = random.normal(size=(models, len(truth), count))
        if "clusters" in self.design:
            cluster = design["cluster"] = np.arange(len(truth)) // self.cluster_size
            shared = random.normal(size=(models, cluster[-1] + 1, count))[:, cluster]
            noise = math.sqrt(1 - self.icc) * noise + math.sqrt(self.icc) * shared
            truth = random.permutation(truth) if self.design == "mixed clusters" else truth
        if self.design == "weights":
            low = random.random(len(truth)) < 0.25
            noise[0, :, 0] = np.abs(noise[0, :, 0]) * np.where(low, -1, 1)
            design["weights"] = np.where(low, 3.0, 1.0)
        noise[1:] = 0.6 * noise[0] + 0.8 * noise[1:]
        if self.design != "unrelated scores":
            noise = (noise - noise.mean(axis=2, keepdims=True)) * math.sqrt(count / (count - 1))
        return truth, noise, design

    def scores(self, model, lifts, noise, random):
        """A model's scores, where each is raised by so many steps."""
        if self.tails < math.inf:
            noise = np.interp(noise, *self._to_tails)
        raised = (lifts > 0) & (random.random(lifts.shape) >= self.healthy)
        values = np.where(raised, model.step * lifts + model.spread * noise, noise)
        return np.maximum(values, self._limit)

    def area(self, model, lift, other=0):
        """The true AUC of scores that are raised by `lift` steps against those by `other`."""

        def above(x, steps):
            plain = self._above(x)
            shifted = self._above((x - model.step * steps) / model.spread) if steps else plain
            return shifted + self.healthy * (plain - shifted)

        cuts = np.unique(np.maximum(3 * np.sinh(np.linspace(6, -6, 6001)), self._limit))[::-1]
        return np.trapezoid(*(np.r_[0, above(cuts, x), 1] for x in (lift, other)))

    def _above(self, x):
        return ndtr(-x) if self.tails == math.inf else stdtr(self.tails, -x)

    @cached_property
    def _limit(self):
        return brentq(lambda x: 1 - self._above(x) - self.floor, -50, 50) if self.floor else -np.inf

    @cached_property
    def _to_tails(self):
        deviates = np.linspace(-6, 6, 2401)
        return deviates, stdtrit(self.tails, ndtr(deviates))


@cache
def _own_areas(setting, model):
    """Each class's true AUC by its own score, which is the same against any other."""
    return np.array([setting.area(model, lift) for lift in setting.lifts])


@cache
def _ordered_areas(setting, model):
    pairs = combinations(range(len(setting.sizes)), 2)
    return np.array([setting.area(model, later, earlier) for earlier, later in pairs])


@cache
def _models(setting, areas):
    """The setting's model; one of another shape with the same mean AUC; and a worse one."""
    model = Model(ndtri(setting.auc) * math.sqrt(2))
    mean = areas(setting, model).mean()
    units = 1 / np.mean(1 / np.array(setting.sizes)) * len(setting.sizes)
    units /= 1 + (setting.design == "clusters") * setting.icc * (setting.cluster_size - 1)

    def with_mean(target, spread):
        step = brentq(lambda x: areas(setting, Model(x, spread)).mean() - target, -9, 90)
        return Model(step, spread)

    gap = 2 * math.sqrt(mean * (1 - mean) / units)
    return model, with_mean(mean, 1.6), with_mean(mean - gap, 1.0)


def _tests(name, results, **options):
    return {
        key.format(name): rejects(
            *(rw.compare(results[0], x, paired=True, **options, **more).p for x in results[1:])
        )
        for key, more in [("{}", {}), ("({}: Wald's test)", {"method": "influence"})]
    }


def _unordered(setting, random, count):
    truth, noise, design = setting.draw(random, count)
    lifts, models = np.diag(setting.lifts)[truth], _models(setting, _own_areas)
    scores = (setting.scores(x, lifts, y, random) for x, y in zip(models, noise, strict=False))
    return [rw.multiclass(truth, each, **design) for each in scores]


def unordered(setting, random):
    (a,) = _unordered(setting, random, 1)
    true = _own_areas(setting, _models(setting, _own_areas)[0])
    by_size, count = true @ setting.shares, len(true)
    return {
        "Hand and Till's AUC": covers(a.auc, true.mean()),
        "(Hand and Till's AUC: Wald interval)": covers(a._conventional().auc, true.mean()),
        "AUC of a pair of classes": covers(a.pairs[0, count - 1], true[[0, -1]].mean()),
        "Weighted pairwise AUC": covers(
            a.weighted_pairs, (true.sum() + (count - 2) * by_size) / (2 * count - 2)
        ),
        "Macro AUC": covers(a.macro, true.mean()),
        "Weighted AUC": covers(a.weighted, by_size),
        "Micro AUC": covers(a.micro, by_size),
    }


def compared(setting, random):
    results = _unordered(setting, random, 3)
    macro = _tests("Two macro AUCs", results, metric="macro")
    return _tests("Two Hand and Till AUCs", results) | macro


def ordered(setting, random):
    truth, noise, design = setting.draw(random, 3)
    models = _models(setting, _ordered_areas)
    scores = (setting.scores(x, truth, y[:, 0], random) for x, y in zip(models, noise, strict=True))
    results = [rw.multiclass(truth, each, **design) for each in scores]
    true = _ordered_areas(setting, models[0]).mean()
    return {
        "AUC over ordered classes": covers(results[0].auc, true),
        "(AUC over ordered classes: Wald interval)": covers(results[0]._conventional().auc, true),
    } | _tests("Two AUCs over ordered classes", results)


SETTINGS = [
    Setting((10, 10, 10), 0.6),
    Setting((10, 10, 10), 0.9),
    Setting((200, 40, 10), 0.7),
    Setting((200, 40, 10), 0.95),
    Setting((25, 25, 25, 25, 25), 0.85),
    Setting((30, 30, 30), 0.75, "unrelated scores"),
    Setting((45, 45, 45), 0.8, "clusters"),
    Setting((60, 40, 20), 0.8, "weights"),
    Setting((30, 30, 30), 0.9, healthy=0.15),
    Setting((40, 40, 40), 0.7, floor=0.85),
    Setting((200, 200, 200), 0.8),
    Setting((200, 200, 200, 200, 200), 0.92),
    Setting((400, 400, 400), 0.8, "mixed clusters", 40, 0.02),
]
JUDGED = [
    Setting((14, 18, 12, 16), 0.78),
    Setting((2400, 90, 12), 0.82, healthy=0.2),
    Setting((50, 70, 35), 0.8, "unrelated scores", floor=0.6),
    Setting((90, 50, 70), 0.72, "weights"),
    Setting((300, 220, 260), 0.88, tails=3),
    Setting((500, 400, 300, 300), 0.76, "mixed clusters", 50, 0.1),
]

STUDIES = [
    Study("unordered", SETTINGS, unordered, 1500, JUDGED),
    Study("compared", SETTINGS, compared, 1500, JUDGED),
    Study("ordered", SETTINGS, ordered, 1500, JUDGED),
]
