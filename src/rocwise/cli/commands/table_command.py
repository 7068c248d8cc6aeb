"""`rocwise table`."""

from dataclasses import dataclass
from typing import Annotated, Any

import rocwise as rw

from ...core.errors import InputError
from ...methods.result import Result
from ..inputs import Scores
from ..labelled_columns import meanings, read_labelled, spellings
from ..large import Memory
from ..options import Design, Intervals, column, given, option
from ..several import Several, refuse


@dataclass
class Totals:
    """A table that has been counted already."""

    tp: Annotated[int | None, option("True positives.", "Totals, in place of a file")] = None
    fn: Annotated[int | None, option("False negatives.", "Totals, in place of a file")] = None
    fp: Annotated[int | None, option("False positives.", "Totals, in place of a file")] = None
    tn: Annotated[int | None, option("True negatives.", "Totals, in place of a file")] = None


def _labels(text: str) -> Any:
    return option(text, "Results that are labels", "LABEL")


@dataclass
class Predictions:
    """Columns of predicted labels, and what their labels mean."""

    predicted: Annotated[
        list[str] | None, column("A test's result. Repeat to compare.", "Results that are labels")
    ] = None
    predicted_positive: Annotated[list[str] | None, _labels("A positive result.")] = None
    predicted_negative: Annotated[list[str] | None, _labels("A negative result.")] = None
    indeterminate: Annotated[list[str] | None, _labels("A result that is neither.")] = None
    classes: Annotated[list[str] | None, _labels("Each of several classes, in order.")] = None


@dataclass
class Cuts:
    """Where scores are cut."""

    threshold: Annotated[
        list[str] | None,
        option("A score is positive from here: once, or once for each.", "Scores", "NUMBER"),
    ] = None
    cuts: Annotated[
        list[str] | None,
        option("Give likelihood ratios between these. Repeat for more.", "Scores", "NUMBER"),
    ] = None
    ranges: Annotated[
        bool, option("Give likelihood ratios for ratings or fifths.", "Scores", None, "--ranges")
    ] = False


def run(
    scores: Scores,
    predictions: Predictions,
    cutting: Cuts,
    totals: Totals,
    intervals: Intervals,
    several: Several,
    memory: Memory,
    prevalence: Annotated[
        float | None, option("The prevalence where the test will be used.", "Analysis")
    ] = None,
) -> Result:
    """The 2×2 table with all its figures, from totals, from labels, or from a score.

    Also tables of more classes, likelihood ratios for ranges, and the comparison of tests.

    Intervals: wilson, exact, wald.

    Figures: point, matrix, predictive.
    """
    options = intervals.arguments() | given(prevalence=prevalence)
    layout = {k: v for k, v in vars(scores).items() if k not in ("source", "classes", "design")}
    if not cutting.threshold:
        refuse("without --threshold", **vars(memory))
    if given(**vars(totals)):
        if None in vars(totals).values():
            raise InputError("A table needs all four totals: --tp, --fn, --fp and --tn.")
        if scores.source.paths or scores.design != Design():
            raise InputError("Totals stand in place of a file and its columns. Give one or other.")
        unused = vars(scores.source) | vars(scores.classes) | vars(predictions) | vars(cutting)
        refuse("to totals", **unused | layout | {"file": None})
        tables = [rw.two_by_two(**vars(totals), **options)]
    elif predictions.predicted:
        refuse("with --predicted", **layout, **vars(cutting))
        tables = _of_labels(scores, predictions, options)
    elif cutting.threshold:
        refuse("with --threshold", **vars(predictions), cuts=cutting.cuts, ranges=cutting.ranges)
        with memory.holding(scores, {"Comparing tables": len(scores.score or ()) > 1}):
            tables = _of_scores(scores, cutting.threshold, options)
    elif cutting.cuts or cutting.ranges:
        refuse("to likelihood ratios", **vars(predictions))
        several.refuse("likelihood ratios of ranges are not compared")
        return _of_ranges(scores, cutting.cuts, options)
    else:
        raise InputError(
            "Say what the test found: --predicted COLUMN for labels, --score COLUMN with "
            "--threshold for numbers, or the totals --tp, --fn, --fp and --tn."
        )
    return several.result("Tables", "tables", tables)


def _of_labels(scores: Scores, predictions: Predictions, options: dict[str, Any]) -> list[Any]:
    truth, names, design = scores.classes.name, predictions.predicted or [], scores.design
    data = read_labelled(scores.source, design, truth, names)
    shared = {"data": data, **scores.classes.arguments(data), **design.arguments(), **options}
    if predictions.classes:
        found = (spellings(data, [truth, *names], text) for text in predictions.classes)
        shared["classes"] = [next(iter(labels.values())) for labels in found]
    own = meanings(data, names, vars(predictions) | {"predicted": None, "classes": None})
    return [rw.confusion(truth, name, **shared, **own[name]) for name in names]


def _of_scores(scores: Scores, typed: list[str], options: dict[str, Any]) -> list[Any]:
    study = scores.read()
    if len(typed) not in (1, len(study.scores)):
        raise InputError(
            f"There are {len(typed)} thresholds. Give one, or one for each score; for likelihood "
            "ratios between several, use --cuts."
        )
    each = typed * (len(study.scores) // len(typed))
    return [
        rw.at_threshold(curve, study.threshold(curve.name, text), **options)
        for curve, text in zip(study.curves(), each, strict=True)
    ]


def _of_ranges(scores: Scores, typed: list[str] | None, options: dict[str, Any]) -> Result:
    from ...methods.comparison.side_by_side import ResultSet

    study, found = scores.read(), {}
    for curve in study.curves():
        study.data.require_scale(curve.name, "A range of scores")
        cuts = [study.threshold(curve.name, text) for text in typed] if typed else None
        found[curve.name] = rw.likelihood_ratios(curve, cuts, **options)
    return ResultSet("Likelihood ratios", found) if len(found) > 1 else found[study.scores[0]]
