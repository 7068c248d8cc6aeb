"""A study repeats a trial in several settings, and counts how often each claim holds."""

import math
import pkgutil
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np

from rocwise import InputError

from . import studies

COVERAGE, FALSE_POSITIVES = "coverage", "false positives"
# Widths are judged in settings whose smaller class has this many rows.
LARGE_CLASS = 200


@dataclass(frozen=True)
class Outcome:
    """One interval or one test. `hit` is None where the product gave none.

    Attributes:
        hit: Whether the interval covered, or the test rejected a true null hypothesis.
        error: The estimate less the truth. Its spread over the runs is what a width is held to.
        detected: Whether the test rejected in a second sample, where the null hypothesis is false.
    """

    kind: str
    hit: bool | None
    width: float = math.nan
    error: float = math.nan
    detected: bool | None = None


def covers(estimate: Any, truth: float) -> Outcome:
    """Whether an estimate's interval holds the true value."""
    return within(estimate.low, estimate.high, truth, estimate.value)


def within(low: float, high: float, truth: float, value: float = math.nan) -> Outcome:
    """Whether limits hold the true value. Without the estimate's `value`, width is not judged."""
    defined = not (math.isnan(low) or math.isnan(high))
    hit = bool(low - 1e-12 <= truth <= high + 1e-12) if defined else None
    return Outcome(COVERAGE, hit, float(high - low), float(value - truth))


def rejects(p: float, p_if_false: float | None = None) -> Outcome:
    """Whether a test rejects a true null hypothesis at the 5% level, and a false one."""
    hit = None if math.isnan(p) else bool(p < 0.05)
    detected = None if p_if_false is None else bool(p_if_false < 0.05)
    return Outcome(FALSE_POSITIVES, hit, detected=detected)


@dataclass(frozen=True)
class Study:
    """`trial(setting, random)` draws one sample and gives an outcome for each figure, by name.

    A name in brackets is not the default, and is held to no aim. "(Two AUCs: DeLong's test)" is a
    rival of "Two AUCs", whose power is judged against it.

    A setting prints as its description, and its `per_class` is the number of rows in its smaller
    class. Without that, its widths are not judged.

    Attributes:
        design: The settings that the methods were designed and tuned on.
        judged: Those that they are judged on. Whoever changes a method after seeing its result in
            one of these moves that setting to `design`, and puts a new one in its place.
        runs: The number in each setting, which is fixed beforehand.
    """

    name: str
    design: Sequence[Any]
    trial: Callable[[Any, np.random.Generator], Mapping[str, Outcome]]
    runs: int = 1000
    judged: Sequence[Any] = ()


@dataclass(frozen=True)
class Finding:
    """One figure in one setting.

    Attributes:
        rate: The coverage or the share of false positives, over the runs that gave a result.
        undefined: The runs in which the figure was undefined.
        refused: The runs in which rocwise refused the sample with an error.
        width: The mean width over the 2.5% to 97.5% range of the estimate's error.
        large: Whether the setting is large enough for that to be held to its aim.
    """

    statistic: str
    kind: str
    setting: str
    runs: int
    undefined: int
    refused: int
    rate: float
    width: float
    large: bool
    power: float


def families() -> list[str]:
    return [module.name for module in pkgutil.iter_modules(studies.__path__)]


def studies_of(family: str) -> list[Study]:
    return import_module(f"{studies.__name__}.{family}").STUDIES


def simulate(study: Study, setting: Any, runs: int) -> list[Finding]:
    """Run one setting. The seed comes from the names, so no other study changes its result."""
    random = np.random.default_rng(zlib.crc32(f"{study.name} {setting}".encode()))
    outcomes, refused = defaultdict(list), 0
    for _ in range(runs):
        try:
            for statistic, outcome in study.trial(setting, random).items():
                outcomes[statistic].append(outcome)
        except InputError:
            refused += 1
            if refused == runs:
                raise
    return [_finding(name, setting, found, refused) for name, found in outcomes.items()]


def _finding(statistic: str, setting: Any, outcomes: list[Outcome], refused: int) -> Finding:
    defined = [x for x in outcomes if x.hit is not None]
    return Finding(
        statistic,
        outcomes[0].kind,
        str(setting),
        len(outcomes) + refused,
        len(outcomes) - len(defined),
        refused,
        rate=_mean([x.hit for x in defined]),
        width=_relative_width(defined),
        large=bool(getattr(setting, "per_class", 0) >= LARGE_CLASS),
        power=_mean([x.detected for x in outcomes if x.detected is not None]),
    )


def _relative_width(outcomes: Sequence[Outcome]) -> float:
    """NaN where the estimate does not vary, or is infinite in more than 2.5% of the runs."""
    errors = np.array([x.error for x in outcomes])
    with np.errstate(invalid="ignore"):
        spread = np.diff(np.quantile(errors, [0.025, 0.975]))[0] if len(errors) else math.nan
    return _mean([x.width for x in outcomes]) / spread if 1e-12 < spread < math.inf else math.nan


def _mean(values: Sequence[Any]) -> float:
    return float(np.mean(values)) if values else math.nan
