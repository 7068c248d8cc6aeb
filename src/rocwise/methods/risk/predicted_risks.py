"""Scores that are risks: their checks, and the outcomes at each distinct risk."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...core.caching import cached
from ...core.column_metadata import refuse_limits
from ...core.errors import InputError, plural
from ...core.options import Options, checked_options
from ...core.resampling import Resampler
from ...core.sample import Sample
from ...kernels.arrays import Floats
from ...view.wording import shared_rows_note
from ..comparison.pairing import in_one_order, on_shared_rows
from ..curves.result import Curve, require_curve


@dataclass(frozen=True, eq=False)
class Outcomes:
    """The mass of events and of non-events at each distinct risk, from the lowest risk up."""

    risk: Floats
    events: Floats
    others: Floats

    @classmethod
    def of(cls, sample: Sample) -> "Outcomes":
        """The sample's tally, read as risks."""
        tally = sample.tally
        risk = tally.scale.scores(tally.keys).astype(float)
        return cls(*(x[::-1].copy() for x in (risk, tally.positives, tally.negatives)))

    def redrawn(self, positives: Floats, negatives: Floats) -> "Outcomes":
        """The same risks with a resample's masses, which come in the tally's order."""
        events, others = positives[::-1], negatives[::-1]
        drawn = events + others > 0
        return Outcomes(self.risk[drawn], events[drawn], others[drawn])

    @cached
    def mass(self) -> Floats:
        """Events and non-events together."""
        return self.events + self.others

    @cached
    def total(self) -> float:
        """The mass of all rows."""
        return float(self.mass.sum())

    def mean(self, values: Floats) -> float:
        """The mean over rows of a value at each risk."""
        return float(self.mass @ values) / self.total


def quantiles(values: Floats, mass: Floats, shares: Floats) -> Floats:
    """The usual interpolated quantiles of rising `values`, each repeated `mass` times."""
    reached = np.cumsum(mass)
    place = shares * (reached[-1] - 1)
    whole = np.floor(place + 1e-9)
    below, above = (
        values[np.minimum(reached.searchsorted(rank + 1e-6), len(values) - 1)]
        for rank in (whole, whole + 1)
    )
    found: Floats = below + (above - below) * np.where(place - whole > 1e-9, place - whole, 0)
    return found


def require_risks(curve: Curve, function: str) -> Curve:
    """`curve`, if its scores are probabilities of the positive class."""
    sample = require_curve(curve, function).sample
    start = f"{function} needs predicted risks from 0 to 1, but {curve.name!r}"
    refuse_limits(sample.scale.limits, f"For {curve.name!r}, {function}")
    if sample.scale.is_labelled:
        raise InputError(f"{start} holds categories. Give each row's probability.")
    if curve.direction != "higher":
        raise InputError(
            f"{start} has direction='lower'. Give the probability of the positive class, which is "
            "1 minus that of the negative one, and leave the direction out."
        )
    if not sample.has_both_classes:
        raise InputError(f"{function} needs rows with and without the event. Give both classes.")
    low, high = sample.score.min(), sample.score.max()
    if low < 0 or high > 1:
        percentages = "If these are percentages, divide them by 100. " * bool(
            low >= 0 and high <= 100
        )
        raise InputError(
            f"{start} runs from {low} to {high}. {percentages}"
            "A marker or a linear predictor must first be turned into probabilities by a model."
        )
    return curve


def on_same_subjects(curves: Sequence[Curve], function: str) -> tuple[list[Curve], tuple[str, ...]]:
    """Models on the rows that all kept and under distinct names, with a note if rows were lost."""
    rows = [require_risks(curve, function).sample.rows for curve in curves]
    curves = in_one_order(curves, rows)
    lined_up = [curve.sample.rows for curve in curves]
    if not all(np.array_equal(lined_up[0].origin.truth, each.origin.truth) for each in lined_up):
        raise InputError(
            f"{function} needs every model's risks for the same subjects, but these curves have "
            "different truths. Give all of them the same rows, with gaps and missing='drop'."
        )
    shared = [
        require_risks(curve, function)  # type: ignore[arg-type]
        for curve in on_shared_rows(curves, lined_up, "auc")
    ]
    names = [curve.name for curve in shared]
    for place, name in enumerate(names):
        if names.count(name) > 1:
            sample = replace(shared[place].sample, name=f"{name} {place + 1}")
            shared[place] = shared[place]._on(sample)
    used = shared[0].sample.rows.count()
    fewer = used < max(each.count() for each in rows)
    return shared, (shared_rows_note(used),) * fewer


def whole_row_options(curve: Curve, level: float | None, interval: str, *drawing: Any) -> Options:
    """Check the options of figures that depend on prevalence."""
    level = curve.options.level if level is None else level
    options = checked_options(level, interval, ("score", "wald", "bootstrap"), *drawing)
    Resampler(curve.sample.rows, options)  # refuses stratified=True now, and not at first use
    return options


def risk_line(sample: Sample) -> str:
    """The numbers with and without the event."""
    event = f" ({text})" if (text := sample.labels.texts()[0]) else ""
    return f"{plural(sample.n_positive, 'event')}{event} in {plural(sample.rows.count(), 'row')}"
