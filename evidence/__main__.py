"""Simulate every default interval and test: `python -m evidence [FAMILY ...]`.

It runs the judging settings and keeps their findings in evidence/results, from which
`python -m evidence.page` writes the manual's tables. Work on a method with --design.
"""

import argparse
import os
from concurrent.futures import ProcessPoolExecutor
from itertools import chain

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("ROCWISE_THREADS", "1")

from . import results
from .aims import verdicts
from .simulation import Finding, families, simulate, studies_of
from .tables import details, summary


def _simulate(task: tuple[str, int, str, int, float]) -> list[Finding]:
    family, study_place, kind, setting_place, scale = task
    study = studies_of(family)[study_place]
    return simulate(study, getattr(study, kind)[setting_place], max(1, round(study.runs * scale)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", nargs="*", help=f"of {', '.join(families())}; by default all")
    parser.add_argument("--design", action="store_true", help="run the design settings instead")
    parser.add_argument("--study", default="", help="only studies with this in their name")
    parser.add_argument("--setting", default="", help="only settings with this in their name")
    parser.add_argument("--scale", type=float, default=1, help="multiply the number of runs")
    parser.add_argument("--jobs", type=int, help="the number of processes")
    parser.add_argument("--details", action="store_true", help="print every setting instead")
    given = parser.parse_args()
    kind = "design" if given.design else "judged"
    if not given.design and (given.study or given.setting or given.scale != 1):
        parser.error("the judging settings run whole, at their fixed size: add --design")
    with ProcessPoolExecutor(given.jobs) as pool:
        for family in given.family or families():
            tasks = [
                (family, i, kind, j, given.scale)
                for i, study in enumerate(studies_of(family))
                for j, setting in enumerate(getattr(study, kind))
                if given.study in study.name and given.setting in str(setting)
            ]
            findings = list(chain.from_iterable(pool.map(_simulate, tasks)))
            if not given.design:
                results.save(family, findings)
            table = (details if given.details else summary)(verdicts(findings))
            print(f"{family}\n\n{table}\n", flush=True)


if __name__ == "__main__":
    main()
