"""Cut-offs that are chosen on the data: where the best one lies, and how the chosen one fares."""

from functools import cache

import numpy as np

import rocwise as rw

from ..populations import JUDGED as JUDGED_CURVES
from ..populations import Setting
from ..simulation import Study, covers
from .tables import SETTINGS as AT_A_THRESHOLD
from .tables import differs, step

SETTINGS = [
    *AT_A_THRESHOLD,
    Setting(15, 45, 0.8, 2.0),
    Setting(40, 40, 0.8, design="ratings"),
    Setting(30, 30, 0.8, floor=0.82),
    Setting(40, 55, 0.77, floor=0.78),
    Setting(200, 200, 0.84, healthy=0.3),
]
JUDGED = [
    *(JUDGED_CURVES[place] for place in (0, 1, 3, 5, 6, 7)),
    Setting(50, 36, 0.74, floor=0.72),
    Setting(240, 360, 0.83, design="mixed clusters", cluster_size=25, icc=0.1, uneven=True),
]
# Fewer than the default's 2,000, to keep the study short.
_RESAMPLES = 200


@cache
def _population(setting):
    """Rising thresholds with their true sensitivities and specificities."""
    thresholds = np.arange(6) if setting.discrete else np.linspace(-8, 12, 20001)
    if setting.floor:
        above = setting.limit + 1e-9
        thresholds = np.r_[setting.limit, above, thresholds[thresholds > above]]
    return thresholds, *setting.rates(thresholds)


def _chosen(name, cut, best, setting):
    sensitivity, specificity = setting.rates(cut.threshold.value)
    return {
        name: covers(cut.threshold, best),
        f"({name}: conventional)": covers(cut._conventional().threshold, best),
        f"{name}, corrected sensitivity": covers(cut.corrected.sensitivity, sensitivity),
        f"({name}, corrected sensitivity: apparent)": covers(cut.table.sensitivity, sensitivity),
        f"{name}, corrected specificity": covers(cut.corrected.specificity, specificity),
    }


def youden(setting, random):
    truth, (score,), design = setting.draw(random)
    cut = rw.cutpoint(rw.roc(truth, score, **design), resamples=_RESAMPLES)
    thresholds, hit, passed = _population(setting)
    return _chosen("Youden's cut-off", cut, thresholds[np.argmax(hit + passed)], setting)


def costs(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    curve, ill = rw.roc(truth, score, **design), setting.m / (setting.m + setting.n)
    cut = rw.cutpoint(curve, "cost", cost_fn=1.5, resamples=_RESAMPLES)
    thresholds, hit, passed = _population(setting)
    best = thresholds[np.argmax(1.5 * ill * hit + (1 - ill) * passed)]
    return _chosen("Cheapest cut-off", cut, best, setting)


def zones(setting, random):
    truth, (score,), design = setting.draw(random, fixed_classes=False)
    keep, curve = random.uniform(0.85, 0.95), rw.roc(truth, score, **design)
    zone = rw.grey_zone(curve, sensitivity=keep, specificity=keep, resamples=_RESAMPLES // 2)
    thresholds, hit, passed = _population(setting)
    lenient, strict = thresholds[hit >= keep][-1], thresholds[passed >= keep][0]
    out, in_ = (setting.rates(x.value) for x in (zone.rule_out, zone.rule_in))
    between = max(np.subtract(out, in_) @ [setting.m, -setting.n], 0) / (setting.m + setting.n)
    corrected = zone._out.corrected
    return {
        "Cut-off that keeps a sensitivity": covers(zone.rule_out, lenient),
        "(Cut-off that keeps a sensitivity: conventional)": covers(
            zone._out._conventional().threshold, lenient
        ),
        "Cut-off that keeps a specificity": covers(zone.rule_in, strict),
        "Share in the grey zone": covers(zone.undecided, between),
        "Corrected sensitivity, where it is kept": covers(corrected.sensitivity, out[0]),
        "Corrected specificity, at a kept sensitivity": covers(corrected.specificity, out[1]),
    }


def comparisons(setting, random):
    """The third score's cases lie closer to the controls."""
    truth, scores, design = setting.draw(random, 3)
    if not setting.discrete:
        scores[2] = np.maximum(scores[2] - truth * min(step(setting), setting.mean), setting.limit)
    a, *others = (
        rw.cutpoint(rw.roc(truth, score, **design), resamples=_RESAMPLES // 2) for score in scores
    )
    options = {"paired": True, "resamples": _RESAMPLES // 2}
    return {
        "Two cut-offs' Youden indices": differs(a, *others, **options),
        "(Two cut-offs' Youden indices: bootstrap test)": differs(
            a, *others, method="bootstrap", **options
        ),
    }


STUDIES = [
    Study("Youden's cut-off", SETTINGS, youden, 1000, JUDGED),
    Study("cheapest cut-off", SETTINGS, costs, 1000, JUDGED),
    Study("grey zones", SETTINGS, zones, 1000, JUDGED),
    Study(
        "comparisons of cut-offs",
        SETTINGS[:12:2],
        comparisons,
        1000,
        [JUDGED[x] for x in (0, 1, 3, 4, 6)],
    ),
]
