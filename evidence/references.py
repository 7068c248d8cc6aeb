"""The reference cases, counted by their source.

The tests are what run them, and they fail if any case is neither run nor excused.
"""

import re
from collections import Counter

from tests.reference.loading import HERE, PUBLIC, all_cases
from tests.reference.not_run import reason_not_run

from .tables import markdown

_FORMULAS = "Formulas, computed apart from rocwise"


def source(case: dict) -> str:
    named = re.match(r"([\w-]+) (\d[\d.-]+)( \(Python\))?:", case["source"])
    if named is None:
        return _FORMULAS
    return f"R {named[2]}" if named[1] == "stats" else f"{named[1]} {named[2].replace('-', '.')}"


def passages() -> dict[str, str]:
    """The counts and the table for the manual. None without the cases on public data."""
    if PUBLIC is None:
        return {}
    cases = [case for file in (HERE / "cases").glob("*.json") for case in all_cases(file.stem)]
    every = Counter(map(source, cases))
    run = Counter(source(case) for case in cases if not reason_not_run(case))
    ordered = sorted(every.items(), key=lambda item: (-item[1], item[0]))
    rows = [(name, str(count), str(run[name])) for name, count in ordered]
    rows.append(("**All**", str(every.total()), str(run.total())))
    return {
        "cases from packages": str(run.total() - run[_FORMULAS]),
        "cases from formulas": str(run[_FORMULAS]),
        "sources": markdown(["Source", "Cases", "Matched"], rows),
    }
