"""The figures of tables at a threshold that is fixed in advance, and comparisons of tables.

The coverage of a proportion oscillates with its true rate, so each run draws its threshold anew.
"""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.special import ndtr

import rocwise as rw

from ..populations import JUDGED as JUDGED_CURVES
from ..populations import Setting
from ..simulation import Study, covers, rejects, within

SETTINGS = [
    Setting(10, 10, 0.85),
    Setting(25, 25, 0.6),
    Setting(25, 25, 0.97),
    Setting(20, 400, 0.85),
    Setting(100, 100, 0.97),
    Setting(45, 45, 0.8, design="clusters"),
    Setting(60, 120, 0.9, design="mixed clusters"),
    Setting(40, 80, 0.8, design="weights"),
    Setting(200, 200, 0.93),
    Setting(1000, 1000, 0.8, design="mixed clusters", cluster_size=67, icc=0.02),
    Setting(400, 400, 0.8, design="clusters", cluster_size=20, icc=0.2),
]
# A table depends on the scores' shapes only through two rates, so these vary sizes and designs.
JUDGED = [
    *(JUDGED_CURVES[place] for place in (0, 1, 5, 6, 9)),
    Setting(18, 3600, 0.88),
    Setting(100, 140, 0.83, design="mixed clusters", cluster_size=20, icc=0.15),
    Setting(300, 360, 0.76, design="clusters", cluster_size=10, icc=0.35),
]
_STATED = 0.05
# A setting's shift and curve are costly, so one that is derived from another is made once.
varied = cache(replace)


def step(setting):
    """A shift of the scores that a test finds about half of the time."""
    inflation = 1 + ("clusters" in setting.design) * setting.icc * setting.cluster_size / 2
    return 3.5 * math.sqrt(inflation / setting.per_class)


def differs(first, *others, **options):
    """The test against an equal result, and a different one. The interval decides as p does."""
    return rejected(*(rw.compare(first, other, **options) for other in others))


def rejected(*comparisons):
    """The same of comparisons that have been made. Limits are found much sooner than a p-value."""
    held = (covers(each.difference, 0).hit for each in comparisons)
    return rejects(*(math.nan if x is None else float(x) for x in held))


def _drawn(setting, random):
    """A curve, a threshold, and the population's four cells."""
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    threshold = setting.mean / 2 + random.uniform(-0.4, 0.4)
    (hit, passed), ill = setting.rates(threshold), setting.m / (setting.m + setting.n)
    cells = ill * hit, ill * (1 - hit), (1 - ill) * (1 - passed), (1 - ill) * passed
    return rw.roc(truth, score, **design), threshold, cells


def _covers_ratio(estimate, truth):
    """A ratio's width is judged on the log scale."""
    with np.errstate(divide="ignore"):
        return within(*np.log([estimate.low, estimate.high, truth, estimate.value]))


def figures(setting, random):
    curve, threshold, (tp, fn, fp, tn) = _drawn(setting, random)
    table, stated = (rw.at_threshold(curve, threshold, prevalence=x) for x in (None, _STATED))
    textbook = table._conventional()
    tpr, fpr = tp / (tp + fn), fp / (fp + tn)
    chance = (tp + fn) * (tp + fp) + (fp + tn) * (fn + tn)
    margins = np.sqrt((tp + fn) * (tp + fp) * (fp + tn) * (fn + tn))
    ppv = _STATED * tpr / (_STATED * tpr + (1 - _STATED) * fpr)
    truths = {
        "Sensitivity at a threshold": ("sensitivity", tpr),
        "Specificity at a threshold": ("specificity", 1 - fpr),
        "Positive predictive value": ("ppv", tp / (tp + fp)),
        "Negative predictive value": ("npv", tn / (fn + tn)),
        "Accuracy, or overall agreement": ("accuracy", tp + tn),
        "F1, or average agreement": ("f1", 2 * tp / (2 * tp + fn + fp)),
        "Negative likelihood ratio": ("lr_negative", (1 - tpr) / (1 - fpr)),
        "Diagnostic odds ratio": ("dor", tp * tn / (fp * fn)),
        "Youden index, or balanced accuracy": ("youden", tpr - fpr),
        "Kappa, two classes": ("kappa", (tp + tn - chance) / (1 - chance)),
        "Matthews correlation": ("mcc", (tp * tn - fp * fn) / margins),
        "F2": ("f2", 5 * tp / (5 * tp + 4 * fn + fp)),
    }
    outcomes = {}
    for name, (key, truth) in truths.items():
        judge = _covers_ratio if key in ("lr_negative", "dor") else covers
        outcomes[name] = judge(getattr(table, key), truth)
        if key in ("sensitivity", "ppv", "lr_negative", "kappa"):
            outcomes[f"({name}: conventional)"] = judge(getattr(textbook, key), truth)
    return outcomes | {
        "Positive likelihood ratio, and PPV at a stated prevalence": covers(stated.ppv, ppv)
    }


def _curves(setting, random, name):
    """Two equally good curves, and the second with its cases lowered or its controls raised."""
    truth, (first, second), design = setting.draw(random, 2, fixed_classes=False)
    if "cluster" in design:
        design["cluster"] = 2 * design["cluster"] + name
    scores = first, second, second - step(setting) * truth, second + step(setting) * ~truth
    return [rw.roc(truth, score, **design) for score in scores]


def comparisons(setting, random):
    threshold = setting.mean / 2 + random.uniform(-0.4, 0.4)
    (a, same, missing, alarming), (_, apart, apart_missing, _) = (
        [rw.at_threshold(curve, threshold) for curve in _curves(setting, random, name)]
        for name in (0, 1)
    )
    gap, outcomes = setting.rates(threshold)[0] - setting.rates(threshold + step(setting))[0], {}
    for name, metric, others, paired in [
        ("Two sensitivities, paired", "sensitivity", (same, missing), True),
        ("Two sensitivities, unpaired", "sensitivity", (apart, apart_missing), False),
        ("Two PPVs, paired", "ppv", (same, alarming), True),
    ]:
        own, wald = (
            [rw.compare(a, b, metric=metric, paired=paired, method=method) for b in others]
            for method in (None, "influence")
        )
        outcomes |= {name: rejected(*own), f"({name}: Wald's test)": rejected(*wald)}
        if metric == "sensitivity":
            outcomes[name.replace("Two", "Difference of")] = covers(own[1].difference, gap)
    return outcomes


def own_tests(setting, random):
    """Both errors are equally common, and the accuracy is the share of the larger class."""
    even = varied(setting, n=setting.m, spread=1.0)
    truth, (score,), design = even.draw(random, fixed_classes=False)
    curve = rw.roc(truth, score, **design)
    tables = [rw.at_threshold(curve, even.mean / 2 + x) for x in (0, step(even) / 2)]
    truth, (score,), design = varied(even, auc=0.5).draw(random, fixed_classes=False)
    guessing = (
        rw.confusion(truth, score + x * (truth - 0.5) > 0, **design) for x in (0, step(even))
    )
    outcomes = {
        "McNemar's test within a table": rejects(*(x.mcnemar_p for x in tables)),
        "Accuracy against the no-information rate": rejects(*(x.accuracy_p for x in guessing)),
    }
    if not design:
        plain = (2 * ndtr(-abs(x.fp - x.fn) / math.sqrt(x.fp + x.fn or math.nan)) for x in tables)
        outcomes["(McNemar's test within a table: uncorrected)"] = rejects(*plain)
    return outcomes


@dataclass(frozen=True)
class Raters:
    """Two ratings of one normal trait, each with noise of this SD, cut into equal classes."""

    size: int
    classes: int
    noise: float
    design: str = "plain"

    def __str__(self):
        return f"{self.size} rows, {self.classes} classes, noise {self.noise:g}, {self.design}"

    @property
    def per_class(self):
        return self.size // self.classes

    def rated(self, trait):
        """The chance of each class, given the trait."""
        edges = np.r_[-np.inf, np.linspace(-1, 1, self.classes + 1)[1:-1], np.inf]
        return np.diff(ndtr((edges - trait[:, None]) / self.noise))


def matrices(setting, random):
    grid = np.linspace(-5, 5, 201)
    density, chances = np.exp(-(grid**2) / 2), setting.rated(grid)
    cells = chances.T * density @ chances / density.sum()
    trait, design = random.normal(size=setting.size), {}
    if setting.design == "clusters":
        design["cluster"] = np.arange(setting.size) // 3
        trait = trait[design["cluster"]]
    if setting.design == "centres":
        design["cluster"] = np.arange(setting.size) % 25
        trait = 0.3 * random.normal(size=25)[design["cluster"]] + math.sqrt(0.91) * trait
    if setting.design == "weights":
        design["weights"] = np.where(random.random(setting.size) < 0.25, 3.0, 1.0)
        trait = np.abs(trait) * np.where(design["weights"] > 1, -1, 1)
    below = setting.rated(trait).cumsum(axis=1)[:, :-1]
    first, second = (random.random((2, setting.size, 1)) > below).sum(axis=2)
    places = np.arange(setting.classes)
    found = rw.confusion(first, second, classes=places.tolist(), **design)
    outcomes = {}
    if "cluster" not in design:
        raised = np.minimum(
            second + (random.random(setting.size) < 3 / setting.size**0.5), places[-1]
        )
        biased = rw.confusion(first, raised, classes=places.tolist(), **design)
        outcomes["Bowker's test"] = rejects(found.mcnemar_p, biased.mcnemar_p)
    gaps, chance = np.abs(places[:, None] - places), np.outer(cells.sum(1), cells.sum(0))
    for name, estimate, weights in [
        ("Kappa, several classes", found.kappa, gaps > 0),
        ("Kappa, linear weights", found.kappa_linear, gaps),
        ("Kappa, quadratic weights", found.kappa_quadratic, gaps**2),
    ]:
        truth = 1 - np.sum(weights * cells) / np.sum(weights * chance)
        outcomes[name] = covers(estimate, truth)
        if estimate is found.kappa:
            outcomes[f"({name}: conventional)"] = covers(found._conventional().kappa, truth)
    return outcomes


RATERS = [
    *(Raters(size, k, noise) for size, k in [(20, 3), (40, 5), (150, 4)] for noise in (0.2, 1.0)),
    Raters(90, 3, 0.5, "clusters"),
    Raters(80, 4, 0.5, "weights"),
    Raters(900, 3, 0.7, "centres"),
]
JUDGED_RATERS = [
    Raters(26, 4, 0.35),
    Raters(65, 3, 0.8),
    Raters(120, 5, 0.3, "clusters"),
    Raters(140, 3, 0.6, "weights"),
    Raters(1000, 5, 0.45),
    Raters(1250, 4, 0.4, "centres"),
]

STUDIES = [
    Study("figures of a table", SETTINGS, figures, 1500, JUDGED),
    Study("comparisons of tables", SETTINGS, comparisons, 1000, JUDGED),
    Study("tests of one table", [s for s in SETTINGS if s.m != 20], own_tests, 2000, JUDGED),
    Study("matrices", RATERS, matrices, 2000, JUDGED_RATERS),
]
