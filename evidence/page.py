"""Write the counts and tables of docs/evidence.md and the README: `python -m evidence.page`.

Each stands between `<!-- name -->` and `<!-- end -->`, and comes from evidence/results or from the
reference cases. Counting those needs ROCWISE_REFERENCE, and without it they are left as they are.
"""

import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from . import references, results
from .aims import Verdict, verdicts
from .simulation import families
from .tables import markdown, summary

ROOT = Path(__file__).parent.parent
PAGES = (ROOT / "docs" / "evidence.md", ROOT / "README.md")
_DELONG = "(AUC: DeLong's interval)"


def passages() -> dict[str, str]:
    """The text of each generated passage, by name."""
    by_family = {family: verdicts(results.load(family)) for family in families()}
    every = [verdict for found in by_family.values() for verdict in found]
    defaults = [verdict for verdict in every if verdict.is_default]
    tables = (
        f"### {family.replace('_', ' ').capitalize()}\n\n{summary(found)}"
        for family, found in by_family.items()
    )
    misses = [[x.name, miss] for x in defaults if not x.holds for miss in _misses(x)]
    named = {verdict.name: verdict.findings for verdict in every}
    return {
        "defaults": str(len(defaults)),
        "holding": str(sum(verdict.holds for verdict in defaults)),
        "valid": str(sum(verdict.is_valid for verdict in defaults)),
        "settings of the AUC": str(len(named["AUC"])),
        "worst of the AUC": f"{min(x.rate for x in named['AUC']):.1%}",
        "worst of DeLong": f"{min(x.rate for x in named[_DELONG]):.1%}",
        "misses": _block(markdown(["Default", "Miss"], misses)),
        "tables": _block("\n\n".join(tables)),
        **{name: _block(x) if "\n" in x else x for name, x in references.passages().items()},
    }


def filled(text: str, by_name: Mapping[str, str]) -> str:
    """A page with its passages renewed."""

    def renewed(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->{by_name.get(match[1], match[2])}<!-- end -->"

    return re.sub(r"<!-- ([\w ]+) -->(.*?)<!-- end -->", renewed, text, flags=re.S)


def _misses(verdict: Verdict) -> Iterator[str]:
    verb = "Covers" if verdict.is_interval else "Rejects"
    if not verdict.is_valid:
        yield from (f"{verb} {x.rate:.1%} in: {x.setting}" for x in verdict.invalid)
    for setting, width in verdict.wide.items():
        yield f"{'Infinite limits' if math.isinf(width) else f'Width ×{width:.2f}'} in: {setting}"
    yield from (f"{x:.0%} of a rival's power in: {setting}" for setting, x in verdict.weak.items())


def _block(text: str) -> str:
    return f"\n\n{text}\n\n"


def main() -> None:
    by_name = passages()
    for page in PAGES:
        page.write_text(filled(page.read_text(encoding="utf-8"), by_name), encoding="utf-8")


if __name__ == "__main__":
    main()
