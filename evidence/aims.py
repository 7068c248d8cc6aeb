"""The aims for coverage, false positives, width and power, and the findings that miss them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from .simulation import COVERAGE, Finding

GOOD_COVERAGE, LEAST_COVERAGE, MOST_FALSE_POSITIVES = 0.93, 0.90, 0.065
MOST_WIDTH, LEAST_POWER = 1.25, 0.8
# A ratio of powers is mostly noise where the rival's is below this.
_TELLING_POWER = 0.2


@dataclass(frozen=True)
class Verdict:
    """One figure's findings over its settings, with those of its rivals."""

    findings: Sequence[Finding]
    rivals: Sequence[Finding]

    @property
    def name(self) -> str:
        return self.findings[0].statistic

    @property
    def is_default(self) -> bool:
        return not self.name.startswith("(")

    @property
    def is_interval(self) -> bool:
        return self.findings[0].kind == COVERAGE

    @property
    def invalid(self) -> list[Finding]:
        """The settings with too little coverage, or too many false positives."""
        if self.is_interval:
            return [x for x in self.findings if x.rate < GOOD_COVERAGE]
        return [x for x in self.findings if x.rate > MOST_FALSE_POSITIVES]

    @property
    def is_valid(self) -> bool:
        """An interval may fall a little short in one setting of ten, and a test in none."""
        allowed = len(self.findings) // 10 if self.is_interval else 0
        return len(self.invalid) <= allowed and all(x.rate >= LEAST_COVERAGE for x in self.invalid)

    @property
    def widths(self) -> dict[str, float]:
        """The relative width in each large setting."""
        return {x.setting: x.width for x in self.findings if x.large and x.width == x.width}

    @property
    def powers(self) -> dict[str, float]:
        """The power as a share of the best rival's, in each setting where one holds its size."""
        best: dict[str, float] = {}
        for x in self.rivals:
            if x.rate <= MOST_FALSE_POSITIVES and x.power >= _TELLING_POWER:
                best[x.setting] = max(x.power, best.get(x.setting, 0))
        return {x.setting: x.power / best[x.setting] for x in self.findings if x.setting in best}

    @property
    def wide(self) -> dict[str, float]:
        return {setting: x for setting, x in self.widths.items() if x > MOST_WIDTH}

    @property
    def weak(self) -> dict[str, float]:
        return {setting: x for setting, x in self.powers.items() if x < LEAST_POWER}

    @property
    def holds(self) -> bool:
        return self.is_valid and not (self.wide or self.weak)


def verdicts(findings: Iterable[Finding]) -> list[Verdict]:
    """A verdict for each figure, in the order in which they first appear."""
    by_name = defaultdict(list)
    for finding in findings:
        by_name[finding.statistic].append(finding)
    return [
        Verdict(own, [x for key in by_name if key.startswith(f"({name}: ") for x in by_name[key]])
        for name, own in by_name.items()
    ]
