"""The notes and Methods sentences of a cross-validated AUC."""

import math
from collections.abc import Iterator

import numpy as np

from ...core.errors import listing, plural
from ...core.estimate import Estimate
from ...core.messages import Note, Setting
from ...view.bibliography import LEDELL_2015, NEWCOMBE_2006
from ...view.content import Method
from .mean_auc import MeanAuc

MANY_FEATURES = Note(
    "many-features",
    "This test rejects too often where a model selects a few of many features. If one does, take "
    "only a p under 0.01 as significant at 5%.",
)


def interval_method(interval: str, parameters: int | None) -> Method:
    """The Methods sentence on the interval."""
    if interval == "ledell":
        return Method("Its confidence interval was that of LeDell and others.", [LEDELL_2015])
    model = "" if parameters is None else f" in a model of {plural(parameters, 'parameter')}"
    return Method(
        "Its confidence interval was Newcombe's score interval, with an influence-function "
        f"variance and an allowance for the overlap of training sets{model}, as implemented in "
        "rocwise.",
        [NEWCOMBE_2006, LEDELL_2015],
    )


def fold_notes(mean: MeanAuc, auc: Estimate) -> Iterator[Note]:
    """Notes on folds with one class, an undefined interval, and clusters split between folds."""
    names, used = mean.splits.names, mean.used
    if not len(used):
        yield Note(
            "no-usable-fold",
            "No fold has both classes, so the mean AUC is undefined. The pooled AUC is biased "
            "downwards, most of all when one row is left out at a time. Use stratified folds.",
        )
    elif lacking := [repr(names[at]) for at in np.setdiff1d(range(len(names)), used)]:
        said = f"The mean leaves out {plural(len(lacking), 'fold')} with only one class"
        # Where one subject is left out at a time, the folds' labels are ids.
        text = f"{said}: {listing(lacking, most=4)}. Stratified folds avoid that."
        yield Note("one-class-folds", text, shared=f"{said}.")
    if len(used) and math.isnan(auc.low):
        text = "One class has a single row or cluster, so the interval is undefined."
        yield Note("single-unit", text)
    if leaking := mean.splits.leaking(mean.sample.rows):
        yield Note(
            "leakage",
            f"Leakage: {plural(leaking, 'cluster')} had rows in a training set and its test set, "
            "which flatters the AUC. Split by cluster; or, if these are the same rows tested "
            "again, name each row's repeat with ",
            Setting("repeat"),
            ".",
        )
