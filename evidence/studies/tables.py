"""The figures of tables at a threshold that is fixed in advance, and comparisons of tables.

The coverage of a proportion oscillates with its true rate, so each run draws its threshold anew.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import ndtr

import rocwise as rw

from ..populations import Setting
from ..simulation import Study, covers, rejects

SETTINGS = [
    Setting(10, 10, 0.85),
    Setting(25, 25, 0.6),
    Setting(25, 25, 0.97),
    Setting(20, 400, 0.85),
    Setting(100, 100, 0.97),
    Setting(45, 45, 0.8, design="clusters"),
    Setting(60, 120, 0.9, design="mixed clusters"),
    Setting(40, 80, 0.8, design="weights"),
]
_STATED = 0.05


def true_rates(setting, threshold):
    """The sensitivity and the specificity of `score >= threshold`."""
    return setting.rates(threshold)


def _drawn(setting, random):
    """A curve, a threshold, and the population's four cells."""
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    threshold = setting.mean / 2 + random.uniform(-0.4, 0.4)
    (hit, passed), ill = true_rates(setting, threshold), setting.m / (setting.m + setting.n)
    cells = ill * hit, ill * (1 - hit), (1 - ill) * (1 - passed), (1 - ill) * passed
    return rw.roc(truth, score, **design), threshold, cells


def proportions(setting, random):
    curve, threshold, (tp, fn, fp, tn) = _drawn(setting, random)
    table, wald = (rw.at_threshold(curve, threshold, interval=x) for x in ("wilson", "wald"))
    return {
        "Sensitivity at a threshold": covers(table.sensitivity, tp / (tp + fn)),
        "(Sensitivity at a threshold, Wald's interval)": covers(wald.sensitivity, tp / (tp + fn)),
        "Specificity at a threshold": covers(table.specificity, tn / (fp + tn)),
        "Positive predictive value": covers(table.ppv, tp / (tp + fp)),
        "Negative predictive value": covers(table.npv, tn / (fn + tn)),
        "Accuracy, or overall agreement": covers(table.accuracy, tp + tn),
        "F1, or average agreement": covers(table.f1, 2 * tp / (2 * tp + fn + fp)),
    }


def derived(setting, random):
    curve, threshold, (tp, fn, fp, tn) = _drawn(setting, random)
    table, stated = (rw.at_threshold(curve, threshold, prevalence=x) for x in (None, _STATED))
    tpr, fpr = tp / (tp + fn), fp / (fp + tn)
    chance = (tp + fn) * (tp + fp) + (fp + tn) * (fn + tn)
    margins = np.sqrt((tp + fn) * (tp + fp) * (fp + tn) * (fn + tn))
    ppv = _STATED * tpr / (_STATED * tpr + (1 - _STATED) * fpr)
    return {
        "Negative likelihood ratio": covers(table.lr_negative, (1 - tpr) / (1 - fpr)),
        "Positive likelihood ratio, and PPV at a stated prevalence": covers(stated.ppv, ppv),
        "Diagnostic odds ratio": covers(table.dor, tp * tn / (fp * fn)),
        "Youden index, or balanced accuracy": covers(table.youden, tpr - fpr),
        "Kappa, two classes": covers(table.kappa, (tp + tn - chance) / (1 - chance)),
        "Matthews correlation": covers(table.mcc, (tp * tn - fp * fn) / margins),
        "F2": covers(table.f2, 5 * tp / (5 * tp + 4 * fn + fp)),
    }


def _curves(setting, random, name):
    truth, scores, design = setting.draw(random, 2, fixed_classes=False)
    if "cluster" in design:
        design["cluster"] = np.char.add(name, design["cluster"].astype(str))
    return [rw.roc(truth, score, **design) for score in scores]


def comparisons(setting, random):
    threshold = setting.mean / 2 + random.uniform(-0.4, 0.4)
    curves = [*_curves(setting, random, "these"), _curves(setting, random, "others")[0]]
    a, b, other = (rw.at_threshold(curve, threshold) for curve in curves)
    stricter = rw.at_threshold(curves[1], threshold + 0.4)
    gap = true_rates(setting, threshold)[0] - true_rates(setting, threshold + 0.4)[0]
    paired = rw.compare(a, b, paired=True)
    apart = rw.compare(a, other, metric="sensitivity", paired=False)
    shifted = rw.compare(a, stricter, metric="sensitivity", paired=True)
    return {
        "Two sensitivities, paired": rejects(paired.p),
        "Two specificities, paired": rejects(paired.also["specificity"].p),
        "Difference of sensitivities, paired": covers(shifted.difference, gap),
        "Difference of sensitivities, unpaired": covers(apart.difference, 0),
        "Difference of PPVs, paired": covers(
            rw.compare(a, b, metric="ppv", paired=True).difference, 0
        ),
    }


def own_tests(setting, random):
    """Both errors are equally common, and the accuracy is the share of the larger class."""
    even = replace(setting, n=setting.m)
    truth, (score,), design = even.draw(random, fixed_classes=False)
    symmetric = rw.at_threshold(rw.roc(truth, score, **design), even.mean / 2)
    truth, (score,), design = replace(even, auc=0.5).draw(random, fixed_classes=False)
    guessing = rw.at_threshold(rw.roc(truth, score, **design), 0)
    return {
        "McNemar's test within a table": rejects(symmetric.mcnemar_p),
        "Accuracy against the no-information rate": rejects(guessing.accuracy_p),
    }


@dataclass(frozen=True)
class Raters:
    """Two ratings of one normal trait, each with noise of this SD, cut into equal classes."""

    size: int
    classes: int
    noise: float
    design: str = "plain"

    def __str__(self):
        return f"{self.size} rows, {self.classes} classes, noise {self.noise:g}, {self.design}"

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
    if setting.design == "weights":
        design["weights"] = np.where(random.random(setting.size) < 0.25, 3.0, 1.0)
        trait = np.abs(trait) * np.where(design["weights"] > 1, -1, 1)
    below = setting.rated(trait).cumsum(axis=1)[:, :-1]
    first, second = (random.random((2, setting.size, 1)) > below).sum(axis=2)
    places = np.arange(setting.classes)
    found = rw.confusion(first, second, classes=places.tolist(), **design)
    outcomes = {"Bowker's test": rejects(found.mcnemar_p)} if "cluster" not in design else {}
    gaps, chance = np.abs(places[:, None] - places), np.outer(cells.sum(1), cells.sum(0))
    for name, estimate, weights in [
        ("Kappa, several classes", found.kappa, gaps > 0),
        ("Kappa, linear weights", found.kappa_linear, gaps),
        ("Kappa, quadratic weights", found.kappa_quadratic, gaps**2),
    ]:
        outcomes[name] = covers(estimate, 1 - np.sum(weights * cells) / np.sum(weights * chance))
    return outcomes


RATERS = [
    *(Raters(size, k, noise) for size, k in [(20, 3), (40, 5), (150, 4)] for noise in (0.2, 1.0)),
    Raters(90, 3, 0.5, "clusters"),
    Raters(80, 4, 0.5, "weights"),
]

STUDIES = [
    Study("proportions", SETTINGS, proportions, 1000),
    Study("derived figures", SETTINGS, derived, 400),
    Study("comparisons of tables", SETTINGS, comparisons, 500),
    Study("tests of one table", [s for s in SETTINGS if s.m != 20], own_tests, 1000),
    Study("matrices", RATERS, matrices, 1000),
]
