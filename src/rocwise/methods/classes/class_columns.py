"""Which class each column of scores stands for. An order is never guessed."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from ...core.columns import Column
from ...core.errors import InputError, bad_value, listing, plural
from ...core.groups import check_group_count
from ...core.labels import label_text
from ...core.messages import Given, Setting

_CLASSES = Setting("classes")


def matched_classes(
    truth: Column, found: list[Any], scores: Sequence[Column], classes: Any
) -> list[Any]:
    """The class of each column, or for one column the classes from the lowest to the highest."""
    if len(scores) == 1:
        return _in_order(truth, found) if classes is None else _stated(truth, found, classes)
    # A column without a name goes by its position, as the labels 0, 1, 2 and so on mean it to.
    names = [score.name or str(place) for place, score in enumerate(scores)]
    labels = found if classes is None else _stated(truth, found, classes)
    if len(labels) != len(scores):
        raise InputError(
            f"There are {plural(len(scores), 'column')} of scores for the "
            f"{plural(len(labels), 'class', 'classes')} {_quoted(labels)}. Give one column for "
            "each class, and list with ",
            _CLASSES,
            " any class that has a column but no row.",
        )
    by_name = _by_name(names, labels)
    if classes is None and by_name is None:
        raise InputError(
            f"The columns of scores are not named after the classes {_quoted(found)}. List the "
            "classes in the order of the columns with ",
            _CLASSES,
            ", as a model's classes_ has them.",
        )
    positional = names == [str(place) for place in range(len(names))]
    if classes is not None and by_name not in (None, labels) and not positional:
        raise InputError(
            f"classes lists {_quoted(labels)}, but the columns are named {_quoted(names)}. "
            "Put both in one order, or leave out ",
            Given("classes"),
            " to match them by name.",
        )
    return by_name if classes is None and by_name else labels


def _by_name(names: Sequence[str], labels: Sequence[Any]) -> list[Any] | None:
    """Each name's label, where all names are the labels within one pattern, as in p_a and p_b."""
    texts = [label_text(label) for label in labels]
    for name in names:
        for match in re.finditer(f"(?={re.escape(texts[0])})", name):
            before, after = name[: match.start()], name[match.start() + len(texts[0]) :]
            spelled = {before + text + after: x for text, x in zip(texts, labels, strict=True)}
            if len(spelled) == len(names) and set(spelled) == set(names):
                return [spelled[name] for name in names]
    return None


def _stated(truth: Column, found: list[Any], classes: Any) -> list[Any]:
    if isinstance(classes, str | set | frozenset) or not isinstance(classes, Iterable):
        raise bad_value("classes", classes, "Give a list of labels, in order.")
    labels = [x.item() if isinstance(x, np.generic) else x for x in classes]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise InputError(
            f"classes lists {twice[0]!r} twice. List each class once.", argument="classes"
        )
    if lacking := [label for label in found if label not in labels]:
        raise InputError(
            f"{truth} has {_quoted(lacking)}, which classes does not list. List every label "
            "exactly, or leave those rows out.",
            argument="classes",
        )
    return labels


def _in_order(truth: Column, found: list[Any]) -> list[Any]:
    check_group_count(str(truth), len(found))
    if truth.categories is None and not all(isinstance(x, int | float) for x in found):
        raise InputError(
            f"One score needs the order of the classes {_quoted(found)}. List them from the "
            "lowest to the highest with ",
            _CLASSES,
            ", or give one column of scores for each.",
        )
    return found


def _quoted(items: Sequence[Any]) -> str:
    return listing(map(repr, items))
