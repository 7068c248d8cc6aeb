"""The tables, sentences, notes and charts of a screen."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from ...core.errors import listing, plural
from ...core.messages import Note
from ...kernels.arrays import Bools, Ints
from ...view.bibliography import BENJAMINI_1995
from ...view.charts import Axis, Chart, Mark, Points, Rule, forest, overlay
from ...view.content import Fact, Field, Method, P, Table, View
from ..curves.wording import auc_methods
from ..result import Charts

if TYPE_CHECKING:
    from .result import Screen

DISCOVERY = 0.05
_TOP = 10
_CURVES = 5
_IN_JSON = 100_000


def view(screen: "Screen") -> View:
    """The best features for the eye, and all of them for JSON."""
    sample, total = screen.sample, len(screen.names)
    positive, negative = sample.labels.texts()
    found, best = int(np.sum(screen.q < DISCOVERY)), int(screen.ranking[0])
    way = "each feature in its better direction"
    if screen.direction != "either":
        way = f"{screen.direction} values point to positive"
    m, n = sample.n_positive, sample.n_negative
    parts = {} if screen.chance is None else {"chance": screen.chance.view()}
    summary = (
        f"Of {plural(total, 'feature')}, {found:,} differed between the classes at a false "
        f"discovery rate of {DISCOVERY:.0%}. The highest AUC was that of {screen.names[best]}, "
        f"{screen.estimate(best)}, which is not adjusted for its selection."
    )
    return View(
        title=f"Screen of {plural(total, 'feature')}",
        lead=f"{m:,} positive ({positive}), {n:,} negative ({negative}); {way}",
        facts=[Fact("n_discoveries", f"Features with q under {DISCOVERY}", found)],
        tables=[_top_table(screen), ranked_table(screen, screen.ranking[:_IN_JSON])],
        parts=parts,
        data={
            "n_features": total,
            "direction": screen.direction,
            "specificity": screen.specificity,
            "level": screen.options.level,
            "interval": screen.options.interval,
            "n_positive": sample.n_positive,
            "n_negative": sample.n_negative,
            "n_dropped": screen.n_dropped,
            "chance": None,
        },
        notes=screen.notes,
        summary=" ".join([summary, *(part.summary for part in parts.values())]),
        methods=[*_methods(screen), *(m for part in parts.values() for m in part.methods)],
    )


def ranked_table(screen: "Screen", places: Ints) -> Table:
    """Every figure of the features at `places`."""
    columns = {
        "auc": ("AUC", screen.auc),
        "low": ("Lower limit", screen.low),
        "high": ("Upper limit", screen.high),
        "partial_auc": ("Partial AUC", screen.partial_auc),
        "p": ("p", screen.p),
        "q": ("q", screen.q),
        **({"p_adjusted": ("p, permuted", screen.chance.p_adjusted)} if screen.chance else {}),
        "direction": ("Direction", screen.directions),
        "n_positive": ("Positive", screen.n_positive),
        "n_negative": ("Negative", screen.n_negative),
    }
    fields = [Field(key, label, values[places]) for key, (label, values) in columns.items()]
    names = Field("feature", "Feature", [screen.names[place] for place in places])
    return Table("features", "All features", [names, *fields], shown=False)


def notes(screen: "Screen") -> Iterator[str]:
    """What could mislead a reader of the ranking."""
    sample, total = screen.sample, len(screen.names)
    yield from sample.rows.notes()
    gaps = sample.rows.size - screen.n_positive - screen.n_negative
    if gaps.any():
        where = some_features(screen, gaps > 0)
        yield (
            f"{plural(gaps.sum(), 'missing value')} left out, in {where}. Each feature uses the "
            "samples that it has, and with few a high AUC is easily chance."
        )
    if (lacking := np.isnan(screen.auc)).any():
        yield f"A class has no value in {some_features(screen, lacking)}: all is undefined there."
    if (single := np.isnan(screen.se) & ~lacking).any():
        yield f"A class has a single value in {some_features(screen, single)}: no interval there."
    if (certain := screen.low == screen.high).any():
        yield f"In {some_features(screen, certain)} the interval has no width. Use the default."
    if screen.direction == "either":
        yield (
            "Each direction was chosen from the data, so no AUC is under 0.5, and those of pure "
            "noise are above it. The p-values are two-sided, and hold."
        )
    elif (against := (screen.q < DISCOVERY) & (screen.auc < 0.5)).any():
        yield (
            f"The classes differ the other way round in {some_features(screen, against)}, at the "
            "foot of the ranking. To rank both kinds together, set direction='either'."
        )
    if total > 1:
        yield (
            f"The best of {total:,} AUCs are flattered by their selection, and their intervals do "
            "not allow for it. Confirm them in new data."
        )
    if total > _IN_JSON:
        yield f"JSON holds the first {_IN_JSON:,} features. The data frame holds them all."
    if screen.skipped:
        text = f"Not screened, since they number the rows: {listing(map(repr, screen.skipped))}."
        yield Note("row-numbers", text)
    yield from screen.chance.notes if screen.chance else ()


def charts(screen: "Screen") -> Charts:
    """The volcano plot, and the best features' intervals and curves."""

    def top() -> Chart:
        places = enumerate(_best(screen, _TOP), 1)
        rows = {f"{rank}. {screen.names[at]}": screen.estimate(at) for rank, at in places}
        return forest(rows, "AUC", [0.5], "The highest AUCs, not adjusted for their selection.")

    def curves() -> Chart:
        return overlay([screen.curve(place)._roc_chart() for place in _best(screen, _CURVES)])

    return {"volcano": lambda: _volcano(screen), "top": top, "curves": curves}


def _best(screen: "Screen", most: int) -> list[int]:
    return [int(place) for place in screen.ranking[:most] if not np.isnan(screen.auc[place])]


def some_features(screen: "Screen", marked: Bools) -> str:
    """The number of the features that are marked, with the first few names."""
    names = listing((repr(screen.names[place]) for place in np.flatnonzero(marked)), most=3)
    return f"{plural(marked.sum(), 'feature')} ({names})"


def _top_table(screen: "Screen") -> Table:
    places = _best(screen, _TOP)
    fields = {field.key: field for field in ranked_table(screen, np.array(places)).fields}
    fields["auc"] = replace(fields["auc"], values=[screen.estimate(place) for place in places])
    for key in fields.keys() & {"p", "q", "p_adjusted"}:
        fields[key] = replace(fields[key], values=[*map(P, fields[key].values)])
    hidden = {"low", "high", *(() if screen.direction == "either" else ["direction"])}
    if np.all(screen.n_positive + screen.n_negative == screen.sample.rows.size):
        hidden |= {"n_positive", "n_negative"}
    title = "Highest AUCs, with partial areas over specificity {:g} to {:g}"
    shown = [field for key, field in fields.items() if key not in hidden]
    return Table(None, title.format(*screen.specificity), shown)


def _methods(screen: "Screen") -> Iterator[Method]:
    yield from auc_methods(screen.options)
    if screen.direction == "either":
        yield Method("Each feature was taken in the direction that gave it the higher AUC.")
    elif screen.direction == "lower":
        yield Method("Lower values of every feature were taken to indicate the condition.")
    exact, tested = screen.exact, ~np.isnan(screen.p)
    normal = (
        f"normal approximation with{'out' * (screen.test == 'uncorrected')} continuity correction"
    )
    how = (
        f"exact for small samples, otherwise by the {normal}" if exact.any() else f"by the {normal}"
    )
    yield Method(
        f"Each feature was tested by the two-sided Mann-Whitney test "
        f"({'exact' if exact[tested].all() else how}), and the false discovery rate was controlled "
        "by Benjamini and Hochberg's procedure.",
        [BENJAMINI_1995],
    )


def _volcano(screen: "Screen") -> Chart:
    turned = (screen.directions == "lower") & (screen.direction == "either")
    x, y = np.where(turned, 1 - screen.auc, screen.auc), -np.log10(np.maximum(screen.p, 1e-300))
    found = screen.q < DISCOVERY
    marks: list[Mark] = [
        Rule(x=0.5, series=None),
        Points(x[~found], y[~found], series=None, faint=True),
    ]
    if found.any():
        label = f"q under {DISCOVERY} ({found.sum():,})"
        marks.append(Points(x[found], y[found], sizes=0.5, series=1, label=label))
    for wing in (x > 0.5, x < 0.5):  # more names than these would overlap
        if (among := np.flatnonzero(found & wing)).size:
            top = among[[np.argmax(y[among])]]
            marks.append(Points(x[top], y[top], texts=[screen.names[top[0]]], sizes=0.5, series=1))
    way = "lower" if screen.direction == "lower" else "higher"
    return Chart(
        Axis(f"AUC, with {way} values pointing to the condition", (0, 1)),
        Axis("−log₁₀ p"),
        marks,
        legend="lower right",
        caption="Each feature's AUC against the strength of the evidence that the classes differ.",
    )
