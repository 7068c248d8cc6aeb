"""DeLong's covariance of several scores on the same rows of a lazy frame."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from itertools import combinations

import narwhals as nw
import numpy as np

from ..core.errors import InputError
from ..core.messages import Setting
from ..core.progress import with_progress
from ..core.row_matching import UNPAIRED, NoSharedRows
from ..core.tallied import Tallied
from ..kernels.arrays import Floats
from .aggregation import summaries
from .blocks import misranked_fractions
from .engine import Frame
from .exact_statistics import placement_variance
from .input_checks import fingerprinted
from .partitions import ScorePartitions, rate
from .scan import Scan, changed_error
from .selection import CLASSES, class_masses, kept_rows
from .summary import Summary

# Two midranks, as shares of their classes, that are this close differ only by rounding.
_SAME_RANK = 1e-12


@dataclass(frozen=True)
class PairedSummaries:
    """Summaries on the rows that all of them kept, with the covariance of their AUCs."""

    summaries: Sequence[Summary]
    covariance: Floats
    same_ranking: bool


@dataclass(frozen=True)
class _Sums:
    """One group's sums over its rows, by name, and its widest gap between two scores' ranks."""

    total: dict[str, float]
    gap: float


def paired_summaries(samples: Sequence[Tallied]) -> PairedSummaries:
    """The paired comparison of samples, at least one of which is a summary."""
    known = [each for each in samples if isinstance(each, Summary)]
    _check_pairable(known, len(samples))
    scans, first = tuple(each.scan for each in known), known[0]
    grouped, answers = first.rows.member is not None, first.scan.handle.answers
    # One run serves all groups, since they are usually compared one after another.
    if (scans, grouped) not in answers:
        with first.scan.handle.engine.running():
            answers[scans, grouped] = _run(known, grouped=grouped)
    recomputed, sums = answers[scans, grouped]
    member = first.rows.member or 0
    shared = [new[member] if new else old for old, new in zip(known, recomputed, strict=True)]
    if not shared[0].rows.count():
        raise NoSharedRows
    return PairedSummaries(shared, _covariance(shared, sums[member]), sums[member].gap < _SAME_RANK)


def _check_pairable(known: Sequence[Summary], count: int) -> None:
    if len(known) < count or len({each.rows.source.token for each in known}) > 1:
        raise InputError(
            f"Rows in {known[0].scan.handle.engine_name} have no order, so they can be paired only "
            "within one frame. Join the scores into one, and pass that same ",
            Setting("data"),
            " to each.",
        )
    designs = [
        {**each.scan.columns, "score": None, "labels": each.labels, "member": each.rows.member}
        for each in known
    ]
    if any(design != designs[0] for design in designs):
        raise InputError(
            "These results are of the same rows, but differ in their truth, labels, groups, counts "
            "or weights. Give each the same, or if they are separate samples, say ",
            UNPAIRED,
            ".",
        )


def _run(known: Sequence[Summary], *, grouped: bool) -> tuple[list[list[Summary]], list[_Sums]]:
    """Each score's summaries, where it loses rows to the others' gaps, and each group's sums."""
    scans = [each.scan for each in known]
    engine, rows = scans[0].handle.engine, kept_rows(scans, grouped=grouped)
    for scan in scans:
        hashes = fingerprinted(engine, scan.columns).select(nw.col("hash").sum())
        if engine.fetch(hashes)[0][0] != scan.fingerprint:
            raise changed_error()
    n_rows = engine.fetch(rows.select(nw.len()))[0][0]
    if not n_rows:
        raise NoSharedRows
    recomputed = [
        summaries(scans, place, each.name, grouped=grouped) if each.scan.n_rows > n_rows else []
        for place, each in enumerate(known)
    ]
    sums = [_Sums({}, 0.0) for _ in (scans[0].groups if grouped else [None])]
    with ExitStack() as cleanup:
        for frame in with_progress("Comparing", _placed(rows, scans, len(sums), cleanup)):
            query = _summed(frame, scans)
            for group, gap, *values in engine.fetch(query):
                total = sums[group].total
                names = list(query.collect_schema())[2:]
                total = {k: total.get(k, 0) + x for k, x in zip(names, values, strict=True)}
                sums[group] = _Sums(total, max(gap, sums[group].gap))
    if sum(each.total.get("rows", 0) for each in sums) != n_rows:
        raise changed_error()
    return recomputed, sums


def _placed(rows: Frame, scans: Sequence[Scan], n_groups: int, cleanup: ExitStack) -> list[Frame]:
    """The rows with each score's misranked fraction and midrank: lost0 and rank0, lost1, ...

    A row's placement depends on its score's order, so the rows pass through the ranges of each
    score in turn, and carry along what they have gathered.
    """
    frames = [rows]
    for place, scan in enumerate(scans):
        score = f"score{place}"
        ranges = ScorePartitions.of(rows, score, scan, n_groups)
        if ranges.needs_files(frames):
            with cleanup.pop_all():  # the last score's files go once these are written
                frames = ranges.split(frames, cleanup, f"Pairing {scan.columns['score']}")
            frames = [_joined(part, ranges.levels(part), place).drop("part") for part in frames]
        else:
            frames = [_joined(frames[0], ranges.levels(ranges.marked(rows)), place)]
    return frames


def _joined(rows: Frame, levels: Frame, place: int) -> Frame:
    keys = ["group", f"score{place}"]
    rank = rate("positive", 0.5) + rate("negative", 0.5)
    columns = {f"if_{each}": lost for each, lost in misranked_fractions().items()}
    columns[f"rank{place}"] = rank
    lost = nw.when(nw.col("positive")).then(nw.col("if_positive")).otherwise(nw.col("if_negative"))
    joined = rows.join(levels.select(*keys, **columns), on=keys)
    return joined.with_columns(lost.alias(f"lost{place}")).drop(
        keys[1], "if_positive", "if_negative"
    )


def _summed(placed: Frame, scans: Sequence[Scan]) -> Frame:
    """Each group's sums for the variance of each difference. Nothing cancels where scores agree."""
    terms = class_masses(scans[0])
    for each in CLASSES:
        square = terms.get(f"{each}_square", terms[f"{each}_mass"])
        for i, j in combinations(range(len(scans)), 2):
            gap = nw.col(f"lost{i}") - nw.col(f"lost{j}")
            terms |= {
                f"{each}_lost_{i}_{j}": square * gap,
                f"{each}_lost2_{i}_{j}": square * gap * gap,
            }
    gaps = [(nw.col(f"rank{i}") - nw.col("rank0")).abs() for i in range(1, len(scans))]
    return (
        placed.select("group", gap=sum(gaps[1:], gaps[0]), **terms)
        .group_by("group")
        .agg(nw.col("gap").max(), nw.col(*terms).sum(), rows=nw.len())
    )


def _covariance(shared: Sequence[Summary], sums: _Sums) -> Floats:
    first = shared[0]
    if not first.has_spread:
        return np.full((len(shared), len(shared)), np.nan)
    matrix = np.diag([each.auc_variance for each in shared])
    for i, j in combinations(range(len(shared)), 2):
        total = {name.removesuffix(f"_{i}_{j}"): x for name, x in sums.total.items()}
        sizes = first.n_positive, first.n_negative
        of_difference = placement_variance(total, sizes, shared[j].auc - shared[i].auc)
        # The bound keeps the rounding of weights from giving a variance to AUCs without one.
        bound = np.sqrt(matrix[i, i] * matrix[j, j])
        both = (matrix[i, i] + matrix[j, j] - of_difference) / 2
        matrix[i, j] = matrix[j, i] = np.clip(both, -bound, bound)
    return matrix
