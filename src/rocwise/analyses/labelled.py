"""The labels that a user types for tests' results. Tests may differ in their words."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..core.errors import InputError
from ..files import Dataset


def spellings(data: Dataset, columns: Sequence[str], typed: str) -> dict[str, Any]:
    """The label that a typed text names in each of the columns that has it. One must."""
    found, errors = {}, []
    for name in columns:
        try:
            found[name] = data.label(name, typed)
        except InputError as error:
            errors.append(error)
    if not found:
        raise errors[0]
    return found


def each_tests_labels(
    data: Dataset, tests: Sequence[str], typed: Mapping[str, Sequence[str]]
) -> dict[str, dict[str, Any]]:
    """For each test, the library's arguments from the labels that were typed for them."""
    if twice := [name for name in tests if tests.count(name) > 1]:
        raise InputError(f"The column {twice[0]!r} is given twice. Give each test once.")
    found: dict[str, dict[str, Any]] = {name: {} for name in tests}
    for argument, texts in typed.items():
        for text in texts:
            for name, label in spellings(data, tests, text).items():
                found[name].setdefault(argument, []).append(label)
    return found
