"""Calibration, overall measures, net benefit and reclassification."""

import math
from functools import cache

import numpy as np
from scipy.optimize import brentq, root
from scipy.special import expit, logit

import rocwise as rw

from ..populations import Setting
from ..risk_models import Model, Validation
from ..simulation import LARGE_CLASS, Study, covers, rejects, within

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
    Model(Setting(200, 800, 0.8)),
    Model(Setting(400, 1600, 0.8), -0.4, 0.7),
    Model(Setting(200, 400, 0.8, healthy=0.2)),
    Model(Setting(50, 100, 0.8, tails=4)),
    Validation(2000, 0.25, 1.2, centres=30, seen=0.9),
    Model(Setting(25, 5000, 0.87)),
    Model(Setting(70, 130, 0.77, floor=0.45)),
    Model(Setting(300, 600, 0.8, floor=0.5)),
]
WAVES = [
    Validation(2000, 0.4, 1.2, 0.6, 4),
    Validation(2000, 0.3, 1.2, 0.3, 4),
    Validation(2000, 0.5, 1.5, 0.5, 7),
    Validation(500, 0.4, 1.2, 0.6, 3),
    Validation(10_000, 0.15, 1.0, 0.2, 3),
]
JUDGED = [
    Model(Setting(35, 55, 0.8), 0.2, 0.8),
    Model(Setting(22, 4400, 0.83)),
    Model(Setting(80, 170, 0.81, floor=0.4)),
    Model(Setting(90, 210, 0.83, design="weights", tails=5)),
    Model(Setting(250, 600, 0.78, healthy=0.25)),
    Model(Setting(500, 700, 0.75)),
    Validation(1500, 0.3, 1.1, centres=24, seen=0.85),
]
JUDGED_WAVES = [Validation(2000, 0.35, 1.3, 0.55, 4.5), Validation(4000, 0.2, 1.0, 0.3, 3.5)]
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
    p, q, mass = model.population
    rate, gap, terms = mass @ q, np.abs(q - p), np.array([np.ones(len(p)), logit(p)])
    line = root(lambda b: terms @ (mass * (q - expit(b @ terms))) / rate, [0, 0.5], method="lm").x
    brier = mass @ (q * (1 - p) ** 2 + (1 - q) * p**2)
    loss = -mass @ (q * np.log(p) + (1 - q) * np.log1p(-p))
    null = -rate * math.log(rate) - (1 - rate) * math.log1p(-rate)
    order, decile = np.argsort(gap), np.minimum(10 * (np.cumsum(mass) - mass), 9).astype(int)
    e50, e90 = np.interp([0.5, 0.9], np.cumsum(mass[order]), gap[order])
    return {
        "oe_ratio": rate / (mass @ p),
        "intercept": brentq(lambda a: mass @ expit(a + logit(p)) - rate, -9, 9),
        "slope": line[1],
        "joint_intercept": line[0],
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
    p, q, mass = model.population
    return np.array([mass @ (q * (p >= threshold)), mass @ ((1 - q) * (p >= threshold))])


@cache
def _weaker(model):
    return model.weaker


def _both(model, random):
    """A weaker model and two like this one, for the same subjects, with errors that correlate."""
    seed = random.integers(2**32)
    old, new = (each.curves(np.random.default_rng(seed), 2) for each in (_weaker(model), model))
    return old[1], *new


def measures(model, random):
    (curve,), true = model.curves(random), _truths(model)
    found, textbook = rw.calibration(curve), rw.calibration(curve, conventional=True)
    outcomes = {label: covers(getattr(found, key), true[key]) for key, label in _MEASURES.items()}
    for key in ("oe_ratio", "intercept", "slope", "brier"):
        outcomes[f"({_MEASURES[key]}: Wald's interval)"] = covers(getattr(textbook, key), true[key])
    if _is_calibrated(model):
        risk = curve.sample.score
        extreme = rw.calibration(rw.roc(curve.sample.positive, expit(1.25 * logit(risk))))
        outcomes["Spiegelhalter's test"] = rejects(found.spiegelhalter_p, extreme.spiegelhalter_p)
    return outcomes


@cache
def _is_calibrated(model):
    return model.calibrated


def gaps(model, random):
    found, true = rw.calibration(*model.curves(random)), _truths(model)
    risk, (predicted, rate, _) = random.choice(found.curve.sample.score), model.population
    outcomes = {k.upper(): covers(getattr(found, k), true[k]) for k in ("ici", "e50", "e90", "ece")}
    at = np.abs(found.band_risk - risk).argmin()
    rate = np.interp(found.band_risk[at], predicted, rate)
    return outcomes | {"Calibration band": within(found.low[at], found.high[at], rate)}


def benefit(model, random):
    (old, new, _), rate = _both(model, random), _treated(model, 0)[0]
    # Coverage oscillates with the threshold where counts are small. Widths need it held still.
    shift = 0.5 if model.per_class >= LARGE_CLASS else random.uniform(-1.5, 1.5)
    threshold = float(f"{expit(logit(rate) + shift):.2g}")
    worth = np.array([1, -threshold / (1 - threshold)])
    true, other = (worth @ _treated(each, threshold) for each in (model, _weaker(model)))
    both = rw.decision_curve(new, old, thresholds=threshold)
    (found, _), ((difference,),) = both.curves.values(), both.differences.values()
    return {
        "Net benefit": covers(found.estimates()[0], true),
        "(Net benefit: Wald's interval)": covers(found._conventional().estimates()[0], true),
        "Standardized net benefit": covers(found.estimates("standardized")[0], true / rate),
        "Net benefit over treating all, and interventions avoided": covers(
            found.estimates("over_treat_all")[0], true - worth @ [rate, 1 - rate]
        ),
        "Difference in net benefit": covers(difference, true - other),
    }


def changes(model, random):
    (old, new, twin), rate, weaker = _both(model, random), _treated(model, 0)[0], _weaker(model)
    events, others = (_treated(model, rate) - _treated(weaker, rate)) / [rate, rate - 1]
    moved, same = rw.reclassification(old, new, categories=rate), rw.reclassification(new, twin)
    gap = {key: _truths(model)[key] - _truths(weaker)[key] for key in _MEASURES}
    a, b, c = map(rw.calibration, (new, twin, old))
    briers, walds = (
        [rw.compare(a, other, paired=True, conventional=conventional) for other in (b, c)]
        for conventional in (False, True)
    )
    return {
        "NRI, two categories": covers(moved.nri, events + others),
        "NRI of events": covers(moved.nri_events, events),
        "NRI of non-events": covers(moved.nri_nonevents, others),
        "NRI, continuous": covers(same.nri, 0),
        "IDI": covers(moved.idi, gap["discrimination_slope"]),
        "(IDI: Wald's interval)": covers(moved._conventional().idi, gap["discrimination_slope"]),
        "Two Brier scores": rejects(*(each.p for each in briers)),
        "(Two Brier scores: Wald's test)": rejects(*(each.p for each in walds)),
        "Difference of Brier scores": covers(briers[1].difference, gap["brier"]),
    }


STUDIES = [
    Study("measures", MODELS, measures, 1500, JUDGED),
    Study("gaps", [*MODELS, *WAVES], gaps, 1000, [*JUDGED, *JUDGED_WAVES]),
    Study("benefit", MODELS, benefit, 1000, JUDGED),
    Study("changes", MODELS, changes, 1500, JUDGED),
]
