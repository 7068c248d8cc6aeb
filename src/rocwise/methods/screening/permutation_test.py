"""The best AUC that chance would find among so many features."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core import progress
from ...core.caching import cached
from ...core.estimate import number_text, percent
from ...core.options import Options
from ...kernels.arrays import Array, Bools, Floats
from ...kernels.ordering import cumulative_totals
from ...view.charts import Axis, Bars, Chart, Rule
from ...view.content import Fact, Field, Method, P, Table, View
from ...view.wording import p_text
from ..result import Charts, Result
from .features import Features
from .rank_sums import levels_of, masses_at

_BLOCK = 2**21
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False, repr=False)
class Chance(Result):
    """The permutation test of [`screen`][rocwise.screen].

    Shuffling the labels keeps the features' correlations, which Bonferroni's bound ignores.

    Attributes:
        auc: Each feature's AUC with the true labels.
        maxima: The best AUC among all features under each shuffle, from the lowest.
    """

    auc: Floats
    maxima: Floats
    options: Options

    @cached
    def best(self) -> float:
        """The best AUC with the true labels."""
        return float(np.nanmax(self.auc))

    @cached
    def typical(self) -> float:
        """The median of the best AUC under shuffled labels."""
        return float(np.median(self.maxima))

    @cached
    def limit(self) -> float:
        """The AUC that chance exceeds in at most 5% of screens, or 1 − `level` of them."""
        rank = int(np.ceil(self.options.level * (len(self.maxima) + 1) - _ROUNDING))
        return float(self.maxima[rank - 1]) if rank <= len(self.maxima) else 1.0

    @cached
    def p(self) -> float:
        """The chance of a best AUC as high as this, if no feature were related to the labels."""
        return float(np.nanmin(self.p_adjusted))

    @cached
    def p_adjusted(self) -> Floats:
        """The same for each feature's AUC: Westfall and Young's (1993) single-step adjustment."""
        total = len(self.maxima)
        reached = total - self.maxima.searchsorted(self.auc - _ROUNDING)
        return np.where(np.isnan(self.auc), np.nan, (reached + 1) / (total + 1))

    def view(self) -> View:
        drawn = f"{self.options.resamples:,} permutations of the labels, seed {self.options.seed}"
        above, within = int(np.sum(self.auc > self.limit + _ROUNDING)), percent(self.options.level)
        return View(
            title="The best AUC that chance would find",
            lead=drawn,
            facts=[
                Fact("best", "Best AUC found", self.best),
                Fact("typical", "Typical best by chance", self.typical, "median"),
                Fact("limit", "Limit of chance", self.limit, f"in {within} of permutations"),
                Fact("n_above", "Features above the limit", above),
                Fact("p", "p", P(self.p), "that no feature is related"),
            ],
            notes=self.notes,
            summary=(
                f"With permuted labels the best AUC was typically {number_text(self.typical)}, "
                f"against {number_text(self.best)} with the true ones ({p_text(self.p)})."
            ),
            methods=[Method(f"The best AUC was tested against its values under {drawn}.")],
        )

    def frame(self) -> Table:
        return Table("maxima", "", [Field("best_auc", "Best AUC", self.maxima)], shown=False)

    def charts(self) -> Charts:
        return {"chance": self._chart}

    def _notes(self) -> Iterator[str]:
        if self.limit == 1:
            yield "No AUC can pass the limit of chance: there are too few samples or permutations."

    def _chart(self) -> Chart:
        counts, edges = np.histogram(self.maxima, min(20, len(np.unique(self.maxima))))
        marks = [
            Bars(edges, counts / counts.sum(), label="Permuted labels", faint=True),
            Rule(x=self.best, label=f"True labels: {number_text(self.best)}", series=1),
        ]
        caption = "The best AUC among all features, with permuted labels and with the true ones."
        return Chart(Axis("Best AUC"), Axis("Share of permutations"), marks, caption=caption)


def permuted_maxima(
    features: Features, positive: Bools, direction: str, options: Options
) -> Floats:
    """The best AUC under each permutation, sorted. One matrix product gives all the rank sums."""
    # Sorted rows, so that the order in which they were given does not change the permutations.
    order = np.lexsort([*features.block(slice(8)), positive])
    maxima = np.full(options.resamples, -0.5)
    for chosen in features.blocks(_BLOCK):
        progress.report_progress("Permuting", chosen.start, len(features.names))
        block = features.block(chosen)[:, order]
        ranks, present = _centred_ranks(block), (block == block).astype(float)
        sizes, complete = present.sum(axis=1), present.all()
        for batch, labels in _permutations(positive[order], len(block), options):
            m = float(positive.sum()) if complete else labels @ present.T
            with np.errstate(invalid="ignore"):
                excess = (labels @ ranks.T) / (2 * m * (sizes - m))
            if direction != "higher":
                excess = np.abs(excess) if direction == "either" else -excess
            maxima[batch] = np.fmax(maxima[batch], np.fmax.reduce(excess, axis=1))
    return np.sort(0.5 + maxima)


def _centred_ranks(block: Array) -> Floats:
    """The values below each one less those above it: whole numbers, so their sums are exact."""
    levels, present = levels_of(block), block == block
    above = cumulative_totals(masses_at(levels, present))
    by_level = above[:, -1:] - above[:, 1:] - above[:, :-1]
    return np.where(present, np.take_along_axis(by_level, levels, axis=1), 0)


def _permutations(positive: Bools, width: int, options: Options) -> Iterator[tuple[slice, Floats]]:
    """The same shuffles on every call, in batches of a bounded size."""
    random, total = np.random.default_rng(options.seed), options.resamples
    step = max(1, _BLOCK // max(len(positive), width))
    for start in range(0, total, step):
        labels = np.tile(positive.astype(float), (min(step, total - start), 1))
        yield slice(start, start + step), random.permuted(labels, axis=1, out=labels)
