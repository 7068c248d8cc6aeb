"""The result of a screen's permutation test."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...core.caching import cached
from ...core.estimate import number_text, percent
from ...core.messages import Note
from ...core.options import Options
from ...kernels.arrays import Floats
from ...view.charts import Axis, Bars, Chart, Rule
from ...view.content import Fact, Field, Method, P, Table, TidyRow, View
from ...view.wording import p_text
from ..result import Charts, Result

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

    def _tidy_rows(self) -> Iterator[TidyRow]:
        rows = (row for row in super()._tidy_rows() if row.figure != "p")
        return (row._replace(p=self.p) if row.figure == "best" else row for row in rows)

    def _notes(self) -> Iterator[Note]:
        if self.limit == 1:
            text = "No AUC can pass the limit of chance: there are too few samples or permutations."
            yield Note("few-permutations", text)

    def _chart(self) -> Chart:
        counts, edges = np.histogram(self.maxima, min(20, len(np.unique(self.maxima))))
        marks = [
            Bars(edges, counts / counts.sum(), label="Permuted labels", faint=True),
            Rule(x=self.best, label=f"True labels: {number_text(self.best)}", series=1),
        ]
        caption = "The best AUC among all features, with permuted labels and with the true ones."
        return Chart(Axis("Best AUC"), Axis("Share of permutations"), marks, caption=caption)
