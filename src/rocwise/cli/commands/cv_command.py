"""`rocwise cv`."""

from typing import Annotated

import rocwise as rw

from ...core.errors import InputError
from ...methods.result import Result
from ..inputs import Scores
from ..options import Hypothesis, Intervals, column, option


def run(
    scores: Scores,
    intervals: Intervals,
    hypothesis: Hypothesis,
    fold: Annotated[str | None, column("The fold in which each row was tested.")] = None,
    repeat: Annotated[str | None, column("Each row's repeat of the cross-validation.")] = None,
    test_share: Annotated[
        float | None, option("The share held out, if folds do not cover the data.", "Comparison")
    ] = None,
) -> Result:
    """Cross-validated AUCs from out-of-fold scores, and the comparison of several models.

    Intervals: score, ledell.

    Figures: curve, threshold, pooled, forest.
    """
    from ...methods.folds import CrossValidatedSet

    if fold is None:
        raise InputError("Say which column holds each row's fold: --fold COLUMN.")
    scores.source.with_unused = repeat is None and scores.design.cluster is None
    study = scores.read(
        columns=[fold] if repeat is None else [fold, repeat], fold=fold, repeat=repeat
    )
    if len(study.scores) == 1 and (hypothesis != Hypothesis() or test_share is not None):
        raise InputError(
            "--alternative, --margin and --test-share are for comparing models. Give two scores, "
            "or leave them out."
        )
    if scores.id is not None and repeat is None:
        ids = study.data[scores.id].tolist()
        if len(set(ids)) < len(ids):  # the same subjects again, which must not count as new
            study.arguments.setdefault("cluster", scores.id)
    options = {"fold": fold, "repeat": repeat, "test_share": test_share, **intervals.arguments()}
    models = [
        rw.cross_validated(study.truth, score, direction=direction, **study.arguments, **options)
        for score, direction in zip(study.scores, study.directions, strict=True)
    ]
    return CrossValidatedSet._of(*models, **hypothesis.arguments())
