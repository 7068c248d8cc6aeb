"""Calibration, overall measures, net benefit and reclassification."""

import math
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit
from scipy.stats import norm

import rocwise as rw

from ..populations import Setting
from ..simulation import Outcome, Study, covers, rejects


@dataclass(frozen=True)
class Model:
    """Risks whose true logit is `intercept + slope × their own`, on binormal scores."""

    setting: Setting
    intercept: float = 0.0
    slope: float = 1.0

    def __str__(self):
        wrong = f", true logit {self.intercept:g} + {self.slope:g} × predicted"
        return f"{self.setting}{', calibrated' if self.calibrated else wrong}"

    @property
    def calibrated(self):
        return (self.intercept, self.slope) == (0, 1)

    @property
    def prevalence(self):
        return self.setting.m / (self.setting.m + self.setting.n)

    def true_risk(self, score):
        mean = self.setting.mean
        return expit(logit(self.prevalence) + mean * (score - mean / 2))

    def risk(self, score):
        return expit((logit(self.true_risk(score)) - self.intercept) / self.slope)

    def curves(self, random, count=1):
        truth, scores, design = self.setting.draw(random, count, fixed_classes=False)
        return [rw.roc(truth, self.risk(score), **design) for score in scores]

    def population(self):
        """The risk and the true risk on a fine grid of scores, with each one's probability."""
        mean, score = self.setting.mean, np.linspace(-6, self.setting.mean + 6, 40_001)
        density = (1 - self.prevalence) * norm.pdf(score) + self.prevalence * norm.pdf(score - mean)
        return self.risk(score), self.true_risk(score), density / density.sum()


MODELS = [
    Model(Setting(25, 25, 0.85)),
    Model(Setting(20, 400, 0.85)),
    Model(Setting(20, 400, 0.7), -0.5, 0.7),
    Model(Setting(30, 1500, 0.95)),
    Model(Setting(100, 100, 0.6)),
    Model(Setting(100, 100, 0.97)),
    Model(Setting(100, 100, 0.8), 0.3, 0.5),
    Model(Setting(100, 400, 0.8), 0.8, 1.3),
    Model(Setting(60, 120, 0.8, design="clusters"), 0.3, 0.8),
    Model(Setting(60, 120, 0.9, design="mixed clusters")),
    Model(Setting(60, 180, 0.8, design="weights"), -0.3, 0.8),
]
_MEASURES = {
    "oe_ratio": "O:E ratio",
    "intercept": "Calibration intercept",
    "slope": "Calibration slope",
    "joint_intercept": "Joint calibration intercept",
    "brier": "Brier score",
    "scaled_brier": "Scaled Brier score",
    "log_loss": "Log loss",
    "mcfadden_r2": "McFadden R²",
    "cox_snell_r2": "Cox-Snell R²",
    "nagelkerke_r2": "Nagelkerke R²",
    "discrimination_slope": "Discrimination slope",
    "mean_absolute_error": "Mean absolute error",
}


@cache
def _truths(model):
    p, q, mass = model.population()
    rate, gap = model.prevalence, np.abs(q - p)
    brier = mass @ (q * (1 - p) ** 2 + (1 - q) * p**2)
    loss = -mass @ (q * np.log(p) + (1 - q) * np.log1p(-p))
    null = -rate * math.log(rate) - (1 - rate) * math.log1p(-rate)
    order, decile = np.argsort(gap), np.minimum(10 * np.cumsum(mass), 9).astype(int)
    e50, e90 = np.interp([0.5, 0.9], np.cumsum(mass[order]), gap[order])
    return {
        "oe_ratio": rate / (mass @ p),
        "intercept": brentq(lambda a: mass @ expit(a + logit(p)) - rate, -9, 9),
        "slope": model.slope,
        "joint_intercept": model.intercept,
        "brier": brier,
        "scaled_brier": 1 - brier / (rate * (1 - rate)),
        "log_loss": loss,
        "mcfadden_r2": 1 - loss / null,
        "cox_snell_r2": -math.expm1(2 * (loss - null)),
        "nagelkerke_r2": math.expm1(2 * (loss - null)) / math.expm1(-2 * null),
        "discrimination_slope": mass @ (p * q) / rate - mass @ (p * (1 - q)) / (1 - rate),
        "mean_absolute_error": mass @ (q * (1 - p) + (1 - q) * p),
        "ici": mass @ gap,
        "e50": e50,
        "e90": e90,
        "ece": np.abs(np.bincount(decile, mass * (q - p))).sum(),
    }


@cache
def _treated(model, threshold):
    """The shares of all subjects who are treated with the event, and without it."""
    p, q, mass = model.population()
    return np.array([mass @ (q * (p >= threshold)), mass @ ((1 - q) * (p >= threshold))])


def _rival(model):
    return replace(model, setting=replace(model.setting, auc=model.setting.auc - 0.07))


def _both(model, random):
    """A weaker model and this one, for the same subjects, with errors that correlate."""
    seed = random.integers(2**32)
    old, new = (each.curves(np.random.default_rng(seed), 2) for each in (_rival(model), model))
    return old[1], *new


def measures(model, random):
    (curve,), true = model.curves(random), _truths(model)
    found, familiar = rw.calibration(curve), rw.calibration(curve, interval="wald")
    test = {"Spiegelhalter's test": rejects(found.spiegelhalter_p)} if model.calibrated else {}
    return {
        **{label: covers(getattr(found, key), true[key]) for key, label in _MEASURES.items()},
        "(Calibration intercept, Wald)": covers(familiar.intercept, true["intercept"]),
        "(Brier score, Wald)": covers(familiar.brier, true["brier"]),
        **test,
    }


def gaps(model, random):
    found, true = rw.calibration(*model.curves(random)), _truths(model)
    risk, low, high = found.band_risk, found.low, found.high
    at = np.abs(risk - random.choice(found.risks)).argmin()
    rate = expit(model.intercept + model.slope * logit(risk[at]))
    return {
        **{k.upper(): covers(getattr(found, k), true[k]) for k in ("ici", "e50", "e90", "ece")},
        "Calibration band": Outcome("coverage", low[at] <= rate <= high[at], high[at] - low[at]),
    }


def benefit(model, random):
    old, new, _ = _both(model, random)
    rate = model.prevalence
    threshold = round(float(expit(logit(rate) + random.uniform(-1.5, 1.5))), 2)
    worth = np.array([1, -threshold / (1 - threshold)])
    true, other = (worth @ _treated(each, threshold) for each in (model, _rival(model)))
    both = rw.decision_curve(new, old, thresholds=threshold)
    (found, _), ((difference,),) = both.curves.values(), both.differences.values()
    return {
        "Net benefit": covers(found.estimates()[0], true),
        "Standardized net benefit": covers(found.estimates("standardized")[0], true / rate),
        "Net benefit over treating all, and interventions avoided": covers(
            found.estimates("over_treat_all")[0], true - worth @ [rate, 1 - rate]
        ),
        "Difference in net benefit": covers(difference, true - other),
    }


def changes(model, random):
    old, new, twin = _both(model, random)
    rate, rival = model.prevalence, _rival(model)
    events, others = (_treated(model, rate) - _treated(rival, rate)) / [rate, rate - 1]
    moved, same = rw.reclassification(old, new, categories=rate), rw.reclassification(new, twin)
    gap = {key: _truths(model)[key] - _truths(rival)[key] for key in _MEASURES}
    a, b, c = map(rw.calibration, (new, twin, old))
    return {
        "NRI, two categories": covers(moved.nri, events + others),
        "NRI of events": covers(moved.nri_events, events),
        "NRI of non-events": covers(moved.nri_nonevents, others),
        "NRI, continuous": covers(same.nri, 0),
        "IDI": covers(moved.idi, gap["discrimination_slope"]),
        "Two Brier scores": rejects(rw.compare(a, b).p),
        "Difference of Brier scores": covers(
            rw.compare(a, c, paired=True).difference, gap["brier"]
        ),
    }


STUDIES = [
    Study("measures", MODELS, measures, 600),
    Study("gaps", MODELS, gaps, 300),
    Study("benefit", MODELS, benefit, 300),
    Study("changes", MODELS, changes, 400),
]
