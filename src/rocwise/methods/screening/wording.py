"""The tables, notes and Methods sentences of a screen."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...core.errors import listing, plural
from ...core.estimate import Estimate
from ...core.messages import Note, Setting
from ...core.options import Options
from ...kernels.arrays import Array, Bools, Ints
from ...view.bibliography import BENJAMINI_1995
from ...view.content import Field, Method, P, Table
from ..curves.wording import auc_methods

# Each feature's statistics, by their keys in `_LABELS`.
Columns = Mapping[str, Array]

DISCOVERY = 0.05
_LABELS = {
    "auc": "AUC",
    "low": "Lower limit",
    "high": "Upper limit",
    "partial_auc": "Partial AUC",
    "p": "p",
    "q": "q",
    "p_adjusted": "p, permuted",
    "direction": "Direction",
    "n_positive": "Positive",
    "n_negative": "Negative",
}


def ranked_table(names: Sequence[str], columns: Columns, places: Ints) -> Table:
    """Every statistic of the features at `places`."""
    fields = [Field(key, x, columns[key][places]) for key, x in _LABELS.items() if key in columns]
    features = Field("feature", "Feature", [names[place] for place in places.tolist()])
    return Table("features", "All features", [features, *fields], shown=False)


def top_table(
    ranked: Table, aucs: Sequence[Estimate], hidden: Sequence[str], specificity: tuple[float, float]
) -> Table:
    """A `ranked_table` for display: with `aucs` for its AUCs and limits, less the `hidden` keys."""
    fields = {x.key: x for x in ranked.fields if x.key not in ("low", "high", *hidden)}
    fields["auc"] = replace(fields["auc"], values=aucs)
    for key in fields.keys() & {"p", "q", "p_adjusted"}:
        fields[key] = replace(fields[key], values=[*map(P, fields[key].values)])
    title = "Highest AUCs, with partial areas over specificity {:g} to {:g}"
    return Table(None, title.format(*specificity), list(fields.values()))


def some_features(names: Sequence[str], marked: Bools) -> str:
    """The number of the features that are marked, with the first few names."""
    first = listing((repr(names[place]) for place in np.flatnonzero(marked).tolist()), most=3)
    return f"{plural(marked.sum(), 'feature')} ({first})"


def feature_notes(
    names: Sequence[str], columns: Columns, n_missing: Ints, direction: str
) -> Iterator[Note]:
    """Notes on missing values, undefined statistics, the direction and the selection."""
    fewer = np.minimum(columns["n_positive"], columns["n_negative"])
    if n_missing.any():
        yield Note(
            "missing-values",
            f"{plural(n_missing.sum(), 'missing value')} left out, in "
            f"{some_features(names, n_missing > 0)}. Each feature uses the samples that it has, "
            "and with few a high AUC is easily chance.",
        )
    for code, marked, text in (
        ("one-class", fewer == 0, "A class has no value in {}: all is undefined there."),
        ("single-unit", fewer == 1, "A class has a single value in {}: no interval there."),
        (
            "no-overlap",
            columns["low"] == columns["high"],
            "In {} the interval has no width. Use the default.",
        ),
    ):
        if marked.any():
            yield Note(code, text.format(some_features(names, marked)))
    if direction == "either":
        yield Note(
            "chosen-direction",
            "Each direction was chosen from the data, so no AUC is under 0.5, and those of pure "
            "noise are above it. The p-values are two-sided, and hold.",
        )
    elif (against := (columns["q"] < DISCOVERY) & (columns["auc"] < 0.5)).any():
        yield Note(
            "reversed-score",
            f"The classes differ the other way round in {some_features(names, against)}, at the "
            "foot of the ranking. To rank both kinds together, set ",
            Setting("direction", "either"),
            ".",
        )
    if len(names) > 1:
        yield Note(
            "selection-bias",
            f"The best of {len(names):,} AUCs are flattered by their selection, and their "
            "intervals do not allow for it. Confirm them in new data.",
        )


def methods(options: Options, direction: str, test: str, exact: Bools) -> Iterator[Method]:
    """The Methods sentences. `exact` marks, among the features that were tested, exact tests."""
    yield from auc_methods(options)
    if direction == "either":
        yield Method("Each feature was taken in the direction that gave it the higher AUC.")
    elif direction == "lower":
        yield Method("Lower values of every feature were taken to indicate the condition.")
    how = f"by the normal approximation with{'out' * (test == 'uncorrected')} continuity correction"
    if exact.any():
        how = "exact" if exact.all() else f"exact for small samples, otherwise {how}"
    yield Method(
        f"Each feature was tested by the two-sided Mann-Whitney test ({how}), and the false "
        "discovery rate was controlled by Benjamini and Hochberg's procedure.",
        [BENJAMINI_1995],
    )
