"""Reader studies of 3 to 15 readers, under each design."""

import numpy as np

import rocwise as rw

from ..panels import Panel
from ..simulation import Study, covers, rejects

PANELS = [
    Panel(3, 25, 25, 0.75, 0.02),
    Panel(5, 25, 25, 0.96, 0.08),
    Panel(5, 50, 50, 0.85, 0.05),
    Panel(5, 15, 90, 0.85, 0.05),
    Panel(10, 30, 30, 0.9, 0.05),
    Panel(10, 200, 200, 0.88, 0.03),
]
JUDGED = [
    Panel(4, 20, 30, 0.8, 0.03),
    Panel(6, 40, 40, 0.95, 0.06),
    Panel(7, 18, 200, 0.83, 0.02),
    Panel(10, 200, 250, 0.78, 0.01),
    Panel(12, 200, 200, 0.93, 0.07),
]


def differences(setting, random):
    aucs = [setting.auc, setting.auc - 0.05]
    drawn = setting.draw(random, aucs)
    designs = {
        "": ({}, aucs),
        ", fixed readers": ({"readers": "fixed"}, drawn.for_these_readers),
        ", fixed cases": ({"cases": "fixed"}, drawn.for_these_cases),
    }
    found = {}
    for name, (options, (first, second)) in designs.items():
        study = rw.reader_study(**drawn.arguments, **options)
        found[f"Readers' mean AUC{name}"] = covers(study.modalities["0"].auc, first)
        found[f"Difference of modalities{name}"] = covers(study.difference, first - second)
        if not options:
            wald = study.modalities["0"]._conventional().auc
            found["(Readers' mean AUC: Wald's interval)"] = covers(wald, first)
    return found


def _against_algorithm(drawn, modality):
    rows = drawn.arguments
    own, cases = rows["modality"] == modality, np.arange(len(drawn.algorithm))
    return rw.reader_study(
        np.r_[rows["truth"][own], rows["truth"][cases]],
        np.r_[rows["score"][own], drawn.algorithm],
        reader=np.r_[rows["reader"][own], np.full(len(cases), -1)],
        case=np.r_[rows["case"][own], cases],
        algorithm=-1,
    )


def equal(setting, random):
    """These tests are the conventional ones, and so have no rival."""
    drawn = setting.draw(random, [*[setting.auc] * 3, setting.auc - 0.1])
    a, b, c, worse = rw.reader_study(**drawn.arguments).modalities.values()
    return {
        "Two modalities": rejects(rw.compare(a, b).p, rw.compare(a, worse).p),
        "Three modalities": rejects(rw.compare(a, b, c).p, rw.compare(a, b, worse).p),
        "An algorithm against a panel": rejects(*(_against_algorithm(drawn, x).p for x in (0, 3))),
    }


STUDIES = [
    Study("differences", PANELS, differences, 1000, JUDGED),
    Study("equal", PANELS[:4], equal, 1500, JUDGED[:3]),
]
