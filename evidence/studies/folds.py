"""Cross-validated AUCs of models that are really fitted, and their comparison."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import chdtri, ndtr, ndtri, stdtr

import rocwise as rw

from ..simulation import Study, covers, rejects

_INFORMATIVE = 20


@dataclass(frozen=True)
class Setting:
    """m positives against n negatives, in independent normal features whose best AUC is `auc`.

    Up to twenty features carry the signal. A linear model is fitted in stratified folds, and the
    truth is the mean AUC that the fitted models have on new data.

    Attributes:
        model: "means", the difference of the class means; "top ten", the same on the ten features
            that differ most; or "ridge", a penalized least-squares fit.
        design: "weights", which are 1 or 3 at random; or "clusters", which stay in one fold.
        healthy: The share of the positives that are distributed as the negatives are.
        tails: The degrees of freedom of a multivariate t distribution, in place of the normal.
    """

    m: int
    n: int
    auc: float
    features: int
    model: str = "means"
    folds: int = 5
    repeats: int = 1
    design: str = ""
    cluster_size: int = 3
    icc: float = 0.5
    healthy: float = 0.0
    tails: float = math.inf

    def __str__(self):
        parts = {
            f"{self.m:,} v {self.n:,}, best AUC {self.auc:g}, {self.features:,} features": True,
            self.model: self.model != "means",
            f"{self.folds} folds": self.folds != 5,
            f"{self.repeats} repeats": self.repeats > 1,
            "weights": self.design == "weights",
            f"clusters of {self.cluster_size}, ICC {self.icc:g}": self.design == "clusters",
            f"{self.healthy:.0%} of cases look healthy": self.healthy,
            f"t tails on {self.tails:g} df": self.tails < math.inf,
        }
        return ", ".join(text for text, applies in parts.items() if applies)

    @property
    def per_class(self):
        return min(self.m, self.n)

    @cached_property
    def shift(self):
        informative = min(self.features, _INFORMATIVE)
        each = ndtri(self.auc) * math.sqrt(2 / informative)
        return each * (np.arange(self.features) < informative)

    def rows(self, random):
        """The arguments of `cross_validated` but the score, as repeats × rows."""
        size, step = self.m + self.n, self.cluster_size if self.design == "clusters" else 1
        unit = np.arange(size) // step
        columns = {"truth": np.arange(size) < self.m}
        if self.design:
            columns |= {"cluster": unit} if step > 1 else {"weights": random.choice([1, 3], size)}
        sides = np.split(np.arange(size // step) % self.folds, [self.m // step])
        folds = [np.concatenate([*map(random.permutation, sides)]) for _ in range(self.repeats)]
        columns = {key: np.tile(values, (self.repeats, 1)) for key, values in columns.items()}
        return columns | {
            "fold": np.array(folds)[:, unit],
            "repeat": np.indices((self.repeats, size))[0],
        }

    def fit(self, rows, random):
        """The arguments with a model's scores, from features of its own, and its true AUC."""
        truth = rows["truth"][0]
        x = random.standard_normal((len(truth), self.features), np.float32)
        if "cluster" in rows:
            unit = rows["cluster"][0]
            shared = random.normal(size=(unit[-1] + 1, self.features))[unit]
            x = math.sqrt(1 - self.icc) * x + math.sqrt(self.icc) * shared
        if self.tails < math.inf:
            x *= np.sqrt(self.tails / random.chisquare(self.tails, (len(truth), 1)))
        x[truth & (random.random(len(truth)) >= self.healthy)] += self.shift
        fits = [self._directions(x, truth, fold) for fold in rows["fold"]]
        score = [(x @ w.T)[np.arange(len(x)), f] for w, f in zip(fits, rows["fold"], strict=True)]
        true = ndtr(np.divide.outer(np.array(fits) @ self.shift, self._spreads)).mean()
        arguments = {key: np.ravel(values) for key, values in (rows | {"score": score}).items()}
        return arguments, true + self.healthy * (0.5 - true)

    def _directions(self, x, truth, fold):
        """For each fold, the unit vector of the model that the other folds give."""
        trained = fold != np.arange(self.folds)[:, None]
        cases, rest = (
            side / side.sum(1, keepdims=True) for side in (trained & truth, trained & ~truth)
        )
        w = (cases - rest).astype(x.dtype) @ x
        if self.model == "top ten":
            w *= np.abs(w) >= np.sort(np.abs(w))[:, -10, None]
        if self.model == "ridge":
            spreads = np.array([np.cov(x[each].T) for each in trained]) + np.eye(self.features) / 4
            w = np.linalg.solve(spreads, w[..., None])[..., 0]
        return w / np.linalg.norm(w, axis=1, keepdims=True)

    @cached_property
    def _spreads(self):
        """The SD of the difference of two rows' scores, at evenly spaced chances."""
        if self.tails == math.inf:
            return np.array([math.sqrt(2)])
        variances = self.tails / chdtri(self.tails, (np.arange(40) + 0.5) / 40)
        return np.sqrt(np.add.outer(variances, variances)).ravel()


def validated(setting, random):
    arguments, true = setting.fit(setting.rows(random), random)
    found = rw.cross_validated(**arguments)
    stated = rw.cross_validated(**arguments, parameters=setting.features)
    return {
        "Cross-validated AUC": covers(found.auc, true),
        "(Cross-validated AUC: LeDell's interval)": covers(found._conventional().auc, true),
        "(Cross-validated AUC: with its parameters stated)": covers(stated.auc, true),
        "Pooled cross-validated AUC": covers(found.pooled, true),
    }


def _plain_t(first, second):
    gaps = first._mean_auc.aucs - second._mean_auc.aucs
    with np.errstate(divide="ignore", invalid="ignore"):
        t = gaps.mean() / gaps.std(ddof=1) * math.sqrt(len(gaps))
    return 2 * stdtr(len(gaps) - 1, -abs(t))


def compared(setting, random):
    rows = setting.rows(random)
    distance = ndtri(setting.auc) + 4.5 / math.sqrt(setting.per_class)
    better = replace(setting, auc=ndtr(distance))
    a, b, c = (rw.cross_validated(**x.fit(rows, random)[0]) for x in (setting, setting, better))
    tests = {"{}": lambda other: rw.compare(a, other, paired=True).p}
    tests["({}: plain paired t test over folds)"] = lambda other: _plain_t(a, other)
    if setting.repeats > 1:
        tests["({}: Nadeau and Bengio's count of folds)"] = lambda other: (
            rw.compare(a, other, paired=True, method="nadeau-bengio").p
        )
    name = "Two cross-validated AUCs"
    return {key.format(name): rejects(test(b), test(c)) for key, test in tests.items()}


SETTINGS = [
    Setting(10, 10, 0.85, 2),
    Setting(25, 25, 0.5, 20),
    Setting(25, 25, 0.97, 5),
    Setting(30, 30, 0.95, 200),
    Setting(20, 400, 0.8, 5),
    Setting(100, 100, 0.6, 10),
    Setting(100, 100, 0.85, 10),
    Setting(25, 50, 0.75, 5, repeats=4),
    Setting(30, 30, 0.55, 10, repeats=5),
    Setting(45, 45, 0.85, 5, design="clusters"),
    Setting(40, 80, 0.8, 5, design="weights"),
    Setting(50, 50, 0.97, 1000),
    Setting(100, 100, 0.87, 1000, "top ten"),
    Setting(100, 100, 0.85, 60, "ridge"),
    Setting(200, 200, 0.94, 1000),
    Setting(200, 200, 0.8, 3),
    Setting(1000, 1000, 0.72, 3),
    Setting(400, 400, 0.8, 5, design="clusters", cluster_size=20, icc=0.05),
]
JUDGED = [
    Setting(18, 24, 0.82, 4, "ridge", folds=3),
    Setting(40, 60, 0.96, 1000),
    Setting(60, 45, 0.9, 500, "top ten", folds=10),
    Setting(35, 35, 0.5, 30, repeats=3),
    Setting(15, 3000, 0.88, 6, healthy=0.2),
    Setting(220, 260, 0.9, 400, tails=4),
    Setting(300, 450, 0.83, 6, "ridge"),
    Setting(900, 1500, 0.78, 4, design="clusters", cluster_size=30, icc=0.03),
]

STUDIES = [
    Study("validated", SETTINGS, validated, 1000, JUDGED),
    Study("compared", SETTINGS[:12], compared, 1500, [JUDGED[at] for at in (0, 2, 3, 6)]),
]
