"""From a caller's arguments to summaries."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..core.errors import InputError
from ..core.options import RESAMPLED
from ..core.origin import Origin, SourceToken
from ..core.progress import report_progress
from ..core.rows import Rows
from ..core.sample import Sample
from ..core.scores import sort_keys
from ..kernels.arrays import Floats
from .blocks import Blocks, group_blocks
from .engine import Engine
from .exact_statistics import exact_statistics
from .input_checks import check_scan
from .partitions import CLASSES
from .scan import FrameHandle, Scan, changed_error
from .selection import fetched, renamed
from .summary import Summary


def summarise(
    engine: Engine,
    truth: Any,
    score: Any,
    *,
    by: Any = None,
    interval: str = "score",
    area_only: bool = False,
    **given: Any,
) -> tuple[Summary, dict[str, Summary]]:
    """The summary of all rows, and each group's by its name. `given` is as for `read_sample`."""
    handle = FrameHandle(engine)
    if given["cluster"] is not None:
        raise handle.refusal("Allowing for clusters")
    if interval in RESAMPLED:
        raise handle.refusal("The bootstrap")
    optional = {"group": by, "counts": given["counts"], "weights": given["weights"]}
    columns = {"truth": truth, "score": score} | {
        k: v for k, v in optional.items() if v is not None
    }
    for role, value in columns.items():
        if not isinstance(value, str):
            raise InputError(
                f"{role} is a {type(value).__name__}, but the rows of data in {engine.name} have "
                "no order to match values by. Give the name of one of its columns."
            )
    name = given.get("name") or score
    rules = {key: given[key] for key in ("positive", "negative", "direction", "missing")}
    with engine.running():
        report_progress(f"Checking {score}", 0, 1)
        checked = check_scan(handle, {k: v for k, v in columns.items() if k != "group"}, **rules)
        placed = checked if by is None else check_scan(handle, columns, **rules)
        [whole] = summaries([replace(checked.scan, area_only=area_only)], 0, name, grouped=False)
        groups = [] if by is None else summaries([placed.scan], 0, name, grouped=True)
    if (whole.n_positive, whole.n_negative) != checked.class_sizes:
        raise changed_error()
    whole = replace(
        whole, rows=replace(whole.rows, left_out=checked.left_out, losses=checked.losses)
    )
    return whole, dict(zip(placed.group_names, groups, strict=True))


def summaries(scans: Sequence[Scan], place: int, name: str, *, grouped: bool) -> list[Summary]:
    """One score's summary for each group, or one for all, on the rows that all scans keep."""
    scan = scans[place]
    dtype = renamed(scan.handle.engine, {"score": scan.columns["score"]}).collect_schema()["score"]
    found = []
    for member, blocks in enumerate(group_blocks(scans, place, grouped=grouped)):
        sample = _stand_ins(_joined(blocks), scan, dtype)
        arrays = sample.rows, sample.positive, sample.key, sample.scale, scan.labels, name
        statistics = exact_statistics(blocks, sample)
        found.append(
            Summary(*arrays, scan=scan, statistics=statistics, member=member if grouped else None)
        )
    return found


def _joined(blocks: Blocks) -> Blocks:
    """The blocks' measures and thresholds, with those that a range's edge cut made whole again."""
    if len(blocks["block"]) == blocks["levels"].sum():
        return blocks
    starts = np.flatnonzero(np.r_[True, np.diff(blocks["block"]) != 0])
    sums = {k: np.add.reduceat(x, starts) for k, x in blocks.items() if k.startswith(CLASSES)}
    return sums | {"threshold": blocks["threshold"][np.r_[starts[1:] - 1, -1]]}


def _stand_ins(blocks: Blocks, scan: Scan, dtype: Any) -> Sample:
    """A few rows with counts and weights, which add up to each block's measures."""

    def both(measure: str) -> Floats:
        return np.concatenate([blocks[f"{each}_{measure}"] for each in CLASSES])

    counts, weights = both("mass"), None
    if scan.weighted:
        counts, weights = _two_weights(both("size"), both("mass"), both("square"))
    held = counts > 0
    length = max(len(blocks["threshold"]), 1)
    run, block = np.divmod(np.flatnonzero(held), length)
    scores = fetched(blocks["threshold"][block].tolist(), "score", scan.columns["score"], dtype)
    key, scale = sort_keys(scores, scan.direction)
    # These rows are nobody's, and NaN equals no truth, so no result is ever paired by them.
    origin = Origin(SourceToken(key), "", np.full(len(key), np.nan))
    if weights is not None:
        weights = weights[held] / (np.average(weights, weights=counts) if held.any() else 1)
    rows = Rows(origin, None, {}, counts[held], weights)
    return Sample(rows, run % 2 == 0, key, scale, scan.labels)


def _two_weights(size: Floats, mass: Floats, square: Floats) -> tuple[Floats, Floats]:
    """Counts and weights with these sums: all rows but one are light, and then the heavy ones."""
    others, mean = np.maximum(size - 1, 0), mass / np.maximum(size, 1)
    variance = np.maximum(square / np.maximum(size, 1) - mean**2, 0)
    light = np.maximum(mean - np.sqrt(variance / np.maximum(others, 1)), 0)
    return np.r_[others, size - others], np.r_[light, mass - others * light]
