"""A study repeats a trial in several settings, and counts how often each claim holds."""

import math
import pkgutil
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from . import studies

GOOD_COVERAGE, LEAST_COVERAGE, MOST_FALSE_POSITIVES = 0.93, 0.90, 0.065
_MOST_ROUNDS, _ENOUGH_RUNS = 4, 4000


@dataclass(frozen=True)
class Outcome:
    """One interval or one test. `hit` is None where the product gave none."""

    kind: str
    hit: bool | None
    width: float = math.nan


def covers(estimate: Any, truth: float) -> Outcome:
    """Whether an estimate's interval holds the true value."""
    low, high = estimate.low, estimate.high
    hit = (
        None if math.isnan(low) or math.isnan(high) else bool(low - 1e-12 <= truth <= high + 1e-12)
    )
    return Outcome("coverage", hit, high - low)


def rejects(p: float) -> Outcome:
    """Whether a test of a true null hypothesis rejects it at the 5% level."""
    return Outcome("false positives", None if math.isnan(p) else bool(p < 0.05))


@dataclass(frozen=True)
class Study:
    """`trial(setting, random)` draws one sample and gives an outcome for each figure, by name.

    A setting prints as its description. Names in brackets are methods that are not the default,
    which are shown for comparison and held to no aim.
    """

    name: str
    settings: Sequence[Any]
    trial: Callable[[Any, np.random.Generator], Mapping[str, Outcome]]
    runs: int = 1000


@dataclass(frozen=True)
class Finding:
    """One figure in one setting. `rate` is over the `runs` in which it was defined."""

    statistic: str
    kind: str
    setting: str
    rate: float
    runs: int
    undefined: int
    width: float

    @property
    def is_default(self) -> bool:
        return not self.statistic.startswith("(")

    @property
    def within_aim(self) -> bool:
        if self.kind == "coverage":
            return not self.rate < GOOD_COVERAGE
        return not self.rate > MOST_FALSE_POSITIVES


def families() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(studies.__path__)]


def studies_of(family: str) -> list[Study]:
    return import_module(f"{studies.__name__}.{family}").STUDIES


def trials(
    study: Study,
    setting: Any,
    random: np.random.Generator,
    runs: int,
    outcomes: dict[str, list[Outcome]],
) -> None:
    """Add the outcomes of so many runs to those of each figure."""
    for _ in range(runs):
        for statistic, outcome in study.trial(setting, random).items():
            outcomes.setdefault(statistic, []).append(outcome)


def simulate(study: Study, setting: Any, runs: int) -> list[Finding]:
    """Run one setting. The seed comes from the names, so no other study changes its result.

    Where a default misses its aim, a fixed number of runs is added, since chance alone may do that.
    """
    random = np.random.default_rng(zlib.crc32(f"{study.name} {setting}".encode()))
    outcomes: dict[str, list[Outcome]] = {}
    for more in (runs, max(0, min(_MOST_ROUNDS * runs, _ENOUGH_RUNS) - runs)):
        trials(study, setting, random, more, outcomes)
        findings = [
            _finding(statistic, str(setting), found) for statistic, found in outcomes.items()
        ]
        if all(finding.within_aim for finding in findings if finding.is_default):
            break
    return findings


def _finding(statistic: str, setting: str, outcomes: list[Outcome]) -> Finding:
    defined = [outcome for outcome in outcomes if outcome.hit is not None]
    rate = np.mean([outcome.hit for outcome in defined]) if defined else math.nan
    width = np.median([outcome.width for outcome in defined]) if defined else math.nan
    lacking = len(outcomes) - len(defined)
    return Finding(
        statistic, outcomes[0].kind, setting, float(rate), len(defined), lacking, float(width)
    )
