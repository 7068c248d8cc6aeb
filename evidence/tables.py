"""Findings against the aims, as the manual prints them."""

from collections.abc import Mapping, Sequence

import numpy as np

from .simulation import LEAST_COVERAGE, Finding


def meets_aim(findings: Sequence[Finding]) -> bool:
    within = np.mean([finding.within_aim for finding in findings])
    if findings[0].kind == "coverage":
        return bool(within >= 0.9 and min(x.rate for x in findings) >= LEAST_COVERAGE)
    return bool(within == 1)


def summary(by_statistic: Mapping[str, Sequence[Finding]]) -> str:
    lines = [
        "| Statistic | Measure | Median | Worst | Settings within aim | Width | Runs | Holds |"
    ]
    lines.append("|---" * 8 + "|")
    for statistic, every in by_statistic.items():
        findings = [finding for finding in every if finding.runs]
        rates = np.array([finding.rate for finding in findings])
        is_interval = findings[0].kind == "coverage"
        width = np.median([finding.width for finding in findings])
        cells = [
            statistic,
            findings[0].kind,
            f"{np.median(rates):.1%}",
            f"{rates.min() if is_interval else rates.max():.1%}",
            f"{sum(x.within_aim for x in findings)} of {len(rates)}",
            "" if np.isnan(width) else f"{width:.3g}",
            f"{int(np.median([finding.runs for finding in findings])):,}",
            ("yes" if meets_aim(findings) else "**no**") if findings[0].is_default else "",
        ]
        lines.append(f"| {' | '.join(cells)} |")
    return "\n".join(lines)


def details(by_statistic: Mapping[str, Sequence[Finding]]) -> str:
    lines = []
    for statistic, findings in by_statistic.items():
        lines.append(f"{statistic}: {findings[0].kind}")
        for each in findings:
            width = "" if np.isnan(each.width) else f", width {each.width:.3g}"
            lacking = f", undefined in {each.undefined}" if each.undefined else ""
            lines.append(f"  {each.rate:6.1%}  {each.setting}{width}{lacking}")
    return "\n".join(lines)
