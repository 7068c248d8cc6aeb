"""Verdicts as the manual prints them, and setting by setting."""

from collections.abc import Iterable, Sequence

import numpy as np

from .aims import Verdict
from .simulation import Finding


def markdown(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(cells)} |" for cells in (headings, *rows)]
    return "\n".join([lines[0], "|---" * len(headings) + "|", *lines[1:]])


def summary(verdicts: Sequence[Verdict]) -> str:
    """A table of the intervals, and one of the tests."""
    kinds = ([x for x in verdicts if x.is_interval == wanted] for wanted in (True, False))
    return "\n\n".join(_table(kind) for kind in kinds if kind)


def _table(verdicts: Sequence[Verdict]) -> str:
    kinds = ("Interval", "Coverage", "Width"), ("Test", "False positives", "Power")
    name, rate, efficiency = kinds[not verdicts[0].is_interval]
    headings = [
        name,
        rate,
        "Worst",
        "Settings within aim",
        efficiency,
        "Runs",
        "No result",
        "Holds",
    ]
    return markdown(headings, map(_row, verdicts))


def _row(verdict: Verdict) -> list[str]:
    findings = verdict.findings
    rates, runs = [x.rate for x in findings], sum(x.runs for x in findings)
    lacking = {
        "undefined": sum(x.undefined for x in findings),
        "refused": sum(x.refused for x in findings),
    }
    if verdict.is_interval:
        efficiency = f"×{max(verdict.widths.values()):.2f}" if verdict.widths else ""
    else:
        efficiency = f"{min(verdict.powers.values()):.0%}" if verdict.powers else ""
    return [
        verdict.name,
        f"{np.nanmedian(rates):.1%}",
        f"{np.nanmin(rates) if verdict.is_interval else np.nanmax(rates):.1%}",
        f"{len(findings) - len(verdict.invalid)} of {len(findings)}",
        efficiency,
        f"{runs:,}",
        ", ".join(f"{count:,} {why}" for why, count in lacking.items() if count),
        ("yes" if verdict.holds else "**no**") if verdict.is_default else "",
    ]


def details(verdicts: Sequence[Verdict]) -> str:
    """A line for each figure and setting. An exclamation mark flags a default's miss."""
    lines = []
    for verdict in verdicts:
        lines.append(f"{verdict.name}: {verdict.findings[0].kind}")
        lines += [_line(verdict, finding) for finding in verdict.findings]
    return "\n".join(lines)


def _line(verdict: Verdict, finding: Finding) -> str:
    misses = finding in verdict.invalid or finding.setting in verdict.wide | verdict.weak
    parts = {
        f"×{finding.width:.2f}": finding.width == finding.width,
        f"power {finding.power:.0%}": finding.power == finding.power,
        finding.setting: True,
        f"undefined in {finding.undefined}": finding.undefined,
        f"refused in {finding.refused}": finding.refused,
    }
    shown = "  ".join(text for text, known in parts.items() if known)
    return f" {'!' if misses and verdict.is_default else ' '}{finding.rate:6.1%}  {shown}"
