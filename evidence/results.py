"""The findings of the last whole run on the judging settings, one CSV file for each family."""

import csv
from collections.abc import Sequence
from dataclasses import astuple, fields
from pathlib import Path

from .simulation import Finding

FOLDER = Path(__file__).parent / "results"
_PARSERS = {str: str, int: int, float: float, bool: lambda text: text == "True"}


def save(family: str, findings: Sequence[Finding]) -> None:
    FOLDER.mkdir(exist_ok=True)
    with (FOLDER / f"{family}.csv").open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(field.name for field in fields(Finding))
        for finding in findings:
            writer.writerow(f"{x:.4f}" if isinstance(x, float) else x for x in astuple(finding))


def load(family: str) -> list[Finding]:
    with (FOLDER / f"{family}.csv").open(encoding="utf-8", newline="") as file:
        return [
            Finding(*(_PARSERS[field.type](row[field.name]) for field in fields(Finding)))
            for row in csv.DictReader(file)
        ]
