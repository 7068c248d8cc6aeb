"""Several models on the same folds, with their comparison."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

from ...view.charts import Picture, forest, overlay
from ...view.content import Table, View
from ..comparison.api import compare
from ..comparison.side_by_side import ResultSet
from .result import CrossValidated


@dataclass(frozen=True, eq=False, repr=False)
class CrossValidatedSet(ResultSet):
    """What [`cross_validate`][rocwise.cross_validate] returns for a dict of estimators.

    Its charts are those of one model, and `"difference"`. Its frame has a row for each model.
    """

    results: Mapping[str, CrossValidated]

    def _remedy(self, function: str) -> str:
        """What to do instead, for the error of a function that takes only a curve of `roc`."""
        return (
            "Go model by model and fold by fold: "
            f"[rw.{function}(fold, ...) for fold in result.results[name].folds]."
        )

    @classmethod
    def _of(cls, *models: CrossValidated, **hypothesis: Any) -> Self:
        """Models of the same rows and folds. `hypothesis` goes to `compare`."""
        comparison = compare(*models, paired=True, **hypothesis) if len(models) > 1 else None
        return cls("Cross-validation", {model.name: model for model in models}, comparison)

    def view(self) -> View:
        """Several models are shown in one table, and are whole in JSON alone."""
        view = super().view()
        if len(self.results) == 1:
            return view
        return replace(
            view,
            lead=next(iter(self.results.values()))._design(),
            tables=[replace(self.frame(), key=None)],
            parts={key: part for key, part in view.parts.items() if key != self.key},
            data={self.key: view.parts[self.key]},
        )

    def frame(self) -> Table:
        labels = {"model": "Model", "auc": "Mean AUC", "sd": "SD", "pooled": "Pooled AUC"}
        rows = [(name, m.auc, m.sd, m.pooled) for name, m in self.results.items()]
        return Table.of_rows("aucs", "", labels, rows)

    def _picture(self, kind: str) -> Picture:
        models = self.results.values()
        if len(models) > 1 and kind == "curve":  # without each fold's own line
            return overlay([m.mean_curve()._roc_chart(f"{m.name}: AUC {m.auc}") for m in models])
        if len(models) > 1 and kind == "forest":
            aucs = {model.name: model.auc for model in models}
            return forest(aucs, "Mean AUC", caption="Each model's cross-validated AUC.")
        return super()._picture(kind)
