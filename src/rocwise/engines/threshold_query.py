"""The exact table at any threshold, by one more pass over the rows."""

import decimal
import math
from typing import Any

import narwhals as nw
import numpy as np

from ..core.cells import Cells
from .input_checks import fingerprinted
from .scan import changed_error
from .selection import is_kept, is_positive, label_codes, row_masses, with_scaled_weights
from .summary import Summary


def cells_at(summary: Summary, threshold: Any) -> Cells:
    """The table at a threshold on the user's scale. It needs no query if no block spans it."""
    tally = summary.tally
    point = tally.point(threshold)
    if len(tally.keys) == tally.n_levels or point in (0, len(tally.keys)):
        return summary.cells(point)
    return _queried_cells(summary, summary.scale.comparable(threshold))


def _queried_cells(summary: Summary, bound: Any) -> Cells:
    scan, engine = summary.scan, summary.scan.handle.engine
    with engine.running():
        frame = with_scaled_weights(fingerprinted(engine, scan.columns), scan)
        kept = is_kept(scan)
        if summary.rows.member is not None:
            kept &= label_codes(nw.col("group"), scan.groups) == summary.rows.member
        called = _reaches(summary, bound)
        cell = (~is_positive(scan)).cast(nw.Int32) * 2 + (~called).cast(nw.Int32)
        amounts = row_masses(scan)
        frame = frame.select("hash", cell=nw.when(kept).then(cell), **amounts)
        found = engine.fetch(frame.group_by("cell").agg(nw.col("hash", *amounts).sum()))
    if sum(row[1] for row in found) != scan.fingerprint:
        raise changed_error()
    sums = np.zeros((4, len(amounts)))
    for place, _, *values in found:
        if place is not None:
            sums[place] = values
    if not scan.weighted:
        return Cells(sums[:, 0], units=summary.rows.units())
    mass, size, square = sums.T
    mean = mass.sum() / size.sum()
    return Cells(mass / mean, np.diag(square / mean**2), summary.rows.units())


def _reaches(summary: Summary, bound: Any) -> nw.Expr:
    """Whether a score is called positive.

    Engines would round the score to the bound's type. So the bound moves instead, towards the
    positive end, to the nearest value that the score's type holds.
    """
    score, higher = nw.col("score"), summary.scale.direction == "higher"
    example = summary.tally.thresholds[1]
    if summary.scale.dtype.kind == "f":
        score, near = score.cast(nw.Float64), float(bound)
        short = near < bound if higher else near > bound
        bound = math.nextafter(near, math.inf if higher else -math.inf) if short else near
    elif isinstance(example, decimal.Decimal):
        rounding = decimal.ROUND_CEILING if higher else decimal.ROUND_FLOOR
        bound = decimal.Decimal(bound).quantize(example, rounding, decimal.Context(prec=38))
    else:
        bound = math.ceil(bound) if higher else math.floor(bound)
    return score >= nw.lit(bound) if higher else score <= nw.lit(bound)
