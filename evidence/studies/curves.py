"""The AUC, its test, and comparisons of AUCs."""

import math
from dataclasses import replace
from functools import cache

import rocwise as rw

from ..populations import JUDGED, SETTINGS, Setting
from ..simulation import Study, covers, rejects

_SIGNS = [
    Setting(100, 100, 0.74, design="sign", floor=0.98),
    Setting(30, 30, 0.85, design="sign", floor=0.9),
]
_JUDGED_SIGNS = [Setting(240, 300, 0.68, design="sign", floor=0.97)]


def _step(setting):
    """A change of the AUC that a test finds about half of the time."""
    units = setting.per_class / (
        1 + ("clusters" in setting.design) * setting.icc * setting.cluster_size / 2
    )
    return min(0.75 / math.sqrt(units), 0.3)


@cache
def other_shape(setting):
    """A setting whose curve has another shape and the same true AUC."""
    if setting.healthy:
        return setting.matched(_area, healthy=0.0)
    return setting.matched(_area, spread=2.0 if setting.spread <= 1 else 0.7)


def _area(setting):
    return setting.true_auc


def areas(setting, random):
    truth, (score,), design = setting.draw(random)
    curve = rw.roc(truth, score, **design)
    delong = rw.roc(truth, score, conventional=True, **design)
    return {
        "AUC": covers(curve.auc, setting.true_auc),
        "(AUC: DeLong's interval)": covers(delong.auc, setting.true_auc),
    }


@cache
def _against_chance(setting):
    spread = 1.0 if setting.floor or setting.discrete else setting.spread
    null = replace(setting, auc=0.5, healthy=0.0, spread=spread)
    return null, setting if setting.design == "sign" else replace(null, auc=0.5 + _step(setting))


def chance(setting, random):
    draws = (each.draw(random) for each in _against_chance(setting))
    curves = [rw.roc(truth, scores[0], **design) for truth, scores, design in draws]
    outcomes = {
        "AUC against 0.5": rejects(*(curve.p for curve in curves)),
        "(AUC against 0.5: DeLong's test)": rejects(*(curve._conventional().p for curve in curves)),
    }
    if not math.isnan(curves[0].mann_whitney_p):
        outcomes["(AUC against 0.5: Mann-Whitney)"] = rejects(*(x.mann_whitney_p for x in curves))
    return outcomes


@cache
def _worse(setting):
    return replace(setting, auc=setting.auc - _step(setting) * (1.15 - setting.auc) * 2)


def paired(setting, random):
    """The null hypothesis is of equal areas, so the curves differ in shape unless it says not."""
    shapes = [setting, setting, other_shape(setting), _worse(setting)]
    truth, scores, design = setting.draw(random, shapes)
    a, b, other, worse = (rw.roc(truth, score, **design) for score in scores)
    outcomes = {"Two AUCs, paired, of one shape": rejects(rw.compare(a, b).p)}
    for name, options in [("{}", {}), ("({}: DeLong's test)", {"conventional": True})]:
        for label, more in [("Two AUCs, paired", ()), ("Three AUCs, jointly", (b,))]:
            found = (rw.compare(a, *more, last, **options).p for last in (other, worse))
            outcomes[name.format(label)] = rejects(*found)
    gap = setting.true_auc - _worse(setting).true_auc
    return outcomes | {"Difference of AUCs": covers(rw.compare(a, worse).difference, gap)}


def unpaired(setting, random):
    curves = []
    for place, each in enumerate([setting, other_shape(setting), _worse(setting)]):
        truth, (score,), design = each.draw(random)
        if "cluster" in design:
            design["cluster"] = 3 * design["cluster"] + place
        curves.append(rw.roc(truth, score, **design))
    return {
        name: rejects(*(rw.compare(curves[0], x, paired=False, **options).p for x in curves[1:]))
        for name, options in [
            ("Two AUCs, unpaired", {}),
            ("(Two AUCs, unpaired: DeLong's test)", {"conventional": True}),
        ]
    }


STUDIES = [
    Study("areas", [*SETTINGS, *_SIGNS], areas, 4000, [*JUDGED, *_JUDGED_SIGNS]),
    Study(
        "against chance",
        [*SETTINGS[:12:3], *SETTINGS[12:], *_SIGNS],
        chance,
        2000,
        [*JUDGED, *_JUDGED_SIGNS],
    ),
    Study("paired AUCs", SETTINGS, paired, 2000, JUDGED),
    Study("unpaired AUCs", SETTINGS, unpaired, 2000, JUDGED),
]
