"""The flow of rows: how many were read, left out and analysed."""

from collections.abc import Iterator, Sequence

from ..core.errors import plural
from ..core.row_totals import RowTotals
from ..core.tallied import Tallied
from ..methods.findings import HasGaps
from .document import Flow


def flows(samples: Sequence[Tallied], data: HasGaps | None) -> Iterator[Flow]:
    """One flow for all the scores whose rows went the same way."""
    alike: dict[object, list[Tallied]] = {}
    for sample in samples:
        left_out = _left_out(sample, samples, data)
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
        analysed = sample.n_positive + sample.n_negative
        positive, negative = sample.labels.texts()
        clusters = f", in {plural(rows.units(), 'cluster')}" if rows.clustered else ""
        yield Flow(
            ", ".join(dict.fromkeys(each.name for each in same)) if len(alike) > 1 else "",
            (analysed + rows.n_dropped, "read"),
            _left_out(sample, samples, data),
            (analysed, f"analysed{clusters}"),
            [
                (sample.n_positive, f"with the condition ({positive}){_lost(rows, 'positive')}"),
                (sample.n_negative, f"without the condition ({negative}){_lost(rows, 'negative')}"),
            ],
        )


def _lost(rows: RowTotals, name: str) -> str:
    if (loss := rows.losses.get(name)) is None:
        return ""
    return f", after {loss.left_out:,} of {loss.given:,} left out ({100 * loss.share:.3g}%)"


def _left_out(
    sample: Tallied, samples: Sequence[Tallied], data: HasGaps | None
) -> list[tuple[int, str]]:
    """The file's reasons, which say more, where they account for the very same rows."""
    own, others = sample.rows.left_out, {each.name for each in samples} - {sample.name}
    from_file = data.left_out(name for name in data if name not in others) if data else {}
    gaps_alone = all(why.startswith("missing") for why in own)
    same = gaps_alone and sum(from_file.values()) == sample.rows.n_dropped
    return [(count, why) for why, count in (from_file if same else own).items()]
