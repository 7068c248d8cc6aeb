"""Cut-offs that are chosen on the data: where the best one lies, and how the chosen one fares."""

import numpy as np
from scipy.special import ndtri

import rocwise as rw

from ..populations import Setting
from ..simulation import Study, covers
from .tables import SETTINGS as AT_A_THRESHOLD
from .tables import true_rates

SETTINGS = [*AT_A_THRESHOLD, Setting(15, 45, 0.8, 2.0), Setting(40, 40, 0.8, design="ratings")]
# Fewer than the default's 2,000, to keep the study short.
_RESAMPLES = 200


def _population(setting):
    """Thresholds with their true sensitivities and specificities."""
    if setting.design == "ratings":
        return np.arange(6), *np.transpose([true_rates(setting, x) for x in range(6)])
    thresholds = np.linspace(-4, 7, 1101)
    return thresholds, *true_rates(setting, thresholds)


def youden(setting, random):
    truth, (score,), design = setting.draw(random)
    cut = rw.cutpoint(rw.roc(truth, score, **design), resamples=_RESAMPLES)
    thresholds, hit, passed = _population(setting)
    sensitivity, specificity = true_rates(setting, cut.threshold.value)
    return {
        "Youden's cut-off": covers(cut.threshold, thresholds[np.argmax(hit + passed)]),
        "Corrected sensitivity of Youden's cut-off": covers(cut.corrected.sensitivity, sensitivity),
        "Corrected specificity of Youden's cut-off": covers(cut.corrected.specificity, specificity),
        "(Apparent sensitivity of Youden's cut-off)": covers(cut.table.sensitivity, sensitivity),
    }


def costs(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    curve, ill = rw.roc(truth, score, **design), setting.m / (setting.m + setting.n)
    cut = rw.cutpoint(curve, "cost", cost_fn=2, resamples=_RESAMPLES)
    thresholds, hit, passed = _population(setting)
    best = thresholds[np.argmax(2 * ill * hit + (1 - ill) * passed)]
    sensitivity, specificity = true_rates(setting, cut.threshold.value)
    return {
        "Cheapest cut-off": covers(cut.threshold, best),
        "Corrected sensitivity of the cheapest": covers(cut.corrected.sensitivity, sensitivity),
        "Corrected specificity of the cheapest": covers(cut.corrected.specificity, specificity),
    }


def zones(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    keep = random.uniform(0.85, 0.95)
    zone = rw.grey_zone(rw.roc(truth, score, **design), sensitivity=keep, specificity=keep)
    lenient, strict = setting.mean - setting.spread * ndtri(keep), ndtri(keep)
    if setting.design == "ratings":
        lenient, strict = setting.cuts.searchsorted(lenient), setting.cuts.searchsorted(strict) + 1
    hit, passed = np.subtract(
        *(true_rates(setting, x.value) for x in (zone.rule_out, zone.rule_in))
    )
    between = max(setting.m * hit - setting.n * passed, 0) / (setting.m + setting.n)
    return {
        "Cut-off that keeps a sensitivity": covers(zone.rule_out, lenient),
        "Cut-off that keeps a specificity": covers(zone.rule_in, strict),
        "Share in the grey zone": covers(zone.undecided, between),
    }


def kept_rates(setting, random):
    truth, (score,), design = setting.draw(random)
    curve, keep = rw.roc(truth, score, **design), random.uniform(0.85, 0.95)
    cut = rw.cutpoint(curve, "sensitivity", at_least=keep, resamples=_RESAMPLES // 2)
    sensitivity, specificity = true_rates(setting, cut.threshold.value)
    return {
        "Corrected sensitivity, where it is kept": covers(cut.corrected.sensitivity, sensitivity),
        "Corrected specificity, at a kept sensitivity": covers(
            cut.corrected.specificity, specificity
        ),
    }


def comparisons(setting, random):
    truth, scores, design = setting.draw(random, 2)
    cuts = (
        rw.cutpoint(rw.roc(truth, score, **design), resamples=_RESAMPLES // 2) for score in scores
    )
    found = rw.compare(*cuts, paired=True, resamples=_RESAMPLES // 2)
    return {"Two cut-offs' Youden indices": covers(found.difference, 0)}


STUDIES = [
    Study("Youden's cut-off", SETTINGS, youden, 500),
    Study("cheapest cut-off", SETTINGS, costs, 400),
    Study("grey zones", SETTINGS, zones, 600),
    Study("kept rates", SETTINGS, kept_rates, 400),
    Study("comparisons of cut-offs", SETTINGS[::2], comparisons, 200),
]
