"""Simulate every default interval and test: `python -m evidence [FAMILY ...]`."""

import argparse
import os
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor

os.environ.setdefault("OMP_NUM_THREADS", "1")
os.environ.setdefault("ROCWISE_THREADS", "1")

from .simulation import Finding, families, simulate, studies_of
from .tables import details, summary


def _simulate(task: tuple[str, int, int, float]) -> list[Finding]:
    family, study_place, setting_place, scale = task
    study = studies_of(family)[study_place]
    return simulate(study, study.settings[setting_place], max(1, round(study.runs * scale)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("family", nargs="*", help=f"of {', '.join(families())}; by default all")
    parser.add_argument("--study", default="", help="only studies with this in their name")
    parser.add_argument("--scale", type=float, default=1, help="multiply the number of runs")
    parser.add_argument("--jobs", type=int, help="the number of processes")
    parser.add_argument("--details", action="store_true", help="print every setting too")
    given = parser.parse_args()
    with ProcessPoolExecutor(given.jobs) as pool:
        for family in given.family or families():
            tasks = [
                (family, i, j, given.scale)
                for i, study in enumerate(studies_of(family))
                for j in range(len(study.settings))
                if given.study in study.name
            ]
            by_statistic = defaultdict(list)
            for findings in pool.map(_simulate, tasks):
                for finding in findings:
                    by_statistic[finding.statistic].append(finding)
            if given.details:
                print(details(by_statistic))
            print(
                f"### {family.replace('_', ' ').capitalize()}\n\n{summary(by_statistic)}\n",
                flush=True,
            )


if __name__ == "__main__":
    main()
