"""Where a report's rows came from, and how to make the report again."""

import platform
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib.metadata import version

from .. import __version__
from ..core.errors import listing, plural
from ..core.rows import Rows
from ..core.sample import Sample
from ..files import Dataset
from .document import Flow


@dataclass(frozen=True)
class Provenance:
    """What the command line knows beyond the results.

    Attributes:
        command: The command, with no folder in its paths.
        data: The columns that were read. A report takes only their notes, and counts of gaps.
    """

    command: str = ""
    data: Dataset | None = None


def software(seeds: Iterable[int]) -> str:
    """The versions and seeds that made the figures, as a sentence."""
    libraries = " and ".join(f"{name} {version(name)}" for name in ("NumPy", "SciPy"))
    versions = f"rocwise {__version__} (Python {platform.python_version()}, {libraries})"
    return (
        f"Analyses used {versions}, with seed {listing(sorted(seeds))} wherever draws were random."
    )


def flows(samples: Sequence[Sample], provenance: Provenance) -> Iterator[Flow]:
    """One flow for all the scores whose rows went the same way."""
    alike: dict[object, list[Sample]] = {}
    for sample in samples:
        left_out = _left_out(sample, samples, provenance.data)
        key = (
            *left_out,
            *sample.rows.losses.values(),
            sample.n_positive,
            sample.n_negative,
            sample.labels,
        )
        alike.setdefault(key, []).append(sample)
    for same in alike.values():
        sample, rows = same[0], same[0].rows
        analysed, (positive, negative) = (
            sample.n_positive + sample.n_negative,
            sample.labels.texts(),
        )
        clusters = "" if rows.cluster is None else f", in {plural(rows.units(), 'cluster')}"
        yield Flow(
            ", ".join(each.name for each in same) if len(alike) > 1 else "",
            (analysed + rows.n_dropped, "read"),
            _left_out(sample, samples, provenance.data),
            (analysed, f"analysed{clusters}"),
            [
                (sample.n_positive, f"with the condition ({positive}){_lost(rows, 'positive')}"),
                (sample.n_negative, f"without the condition ({negative}){_lost(rows, 'negative')}"),
            ],
        )


def _lost(rows: Rows, name: str) -> str:
    if (loss := rows.losses.get(name)) is None:
        return ""
    return f", after {loss.left_out:,} of {loss.given:,} left out ({100 * loss.share:.3g}%)"


def _left_out(
    sample: Sample, samples: Sequence[Sample], data: Dataset | None
) -> list[tuple[int, str]]:
    """The file's reasons, which say more, where they account for the very same rows."""
    own, others = sample.rows.left_out, {each.name for each in samples} - {sample.name}
    from_file = data.left_out(name for name in data if name not in others) if data else {}
    gaps_alone = all(why.startswith("missing") for why in own)
    same = gaps_alone and sum(from_file.values()) == sample.rows.n_dropped
    return [(count, why) for why, count in (from_file if same else own).items()]
