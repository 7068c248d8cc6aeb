"""`rocwise sample-size`."""

from collections.abc import Callable
from dataclasses import dataclass
from inspect import signature
from typing import Annotated, Any

import rocwise as rw

from ...core.errors import InputError
from ...methods.result import Result
from ..inputs import Input, Scores, Truth
from ..options import Design, given, option
from ..several import refuse

Number = float | None


@dataclass
class Assumed:
    """What is taken to be true."""

    sensitivity: Annotated[Number, option("The true sensitivity.", "Assumptions")] = None
    specificity: Annotated[Number, option("The true specificity.", "Assumptions")] = None
    prevalence: Annotated[Number, option("In a cohort, for those two.", "Assumptions")] = None
    difference: Annotated[Number, option("First AUC minus second.", "Assumptions")] = None
    correlation: Annotated[
        Number, option("That of two scores within a class; 0.", "Assumptions")
    ] = None
    sd_ratio: Annotated[Number, option("SD of positives over negatives; 1.", "Assumptions")] = None


@dataclass
class Aim:
    """The test to pass, or the width to reach."""

    power: Annotated[Number, option("The chance of success; 0.8.", "Aim")] = None
    null: Annotated[Number, option("The AUC to beat; 0.5.", "Aim")] = None
    alpha: Annotated[Number, option("The significance level; 0.05.", "Aim")] = None
    alternative: Annotated[
        str | None,
        option("two-sided, greater, less, non-inferiority or equivalence.", "Aim", "NAME"),
    ] = None
    margin: Annotated[Number, option("The margin of the last two.", "Aim")] = None
    half_width: Annotated[Number, option("Half the widest interval that will do.", "Aim")] = None
    level: Annotated[Number, option("That interval's level; 0.95.", "Aim")] = None
    method: Annotated[
        str | None, option("obuchowski or buderer, for the published formulas.", "Aim", "NAME")
    ] = None


@dataclass
class Size:
    """The size, where it is given, or else the balance of the classes."""

    n_positive: Annotated[int | None, option("Subjects with the condition.", "Size")] = None
    n_negative: Annotated[int | None, option("Subjects without it.", "Size")] = None
    n_total: Annotated[int | None, option("A cohort's subjects.", "Size")] = None
    ratio: Annotated[Number, option("Negatives for each positive; 1.", "Size")] = None


def run(
    assumed: Assumed,
    aim: Aim,
    size: Size,
    pilot: Scores,
    auc: Annotated[
        list[float] | None, option("The true AUC. Give two to compare them.", "Assumptions")
    ] = None,
) -> Result:
    """The size, power or detectable effect of a planned study: leave out the one to compute.

    For one AUC give --auc. For two, give --auc twice, or a pilot's FILE with --score twice. For a
    wanted width give --half-width, with --auc or with --sensitivity or --specificity.
    """
    options, aucs = given(**vars(assumed), **vars(aim), **vars(size)), auc or []
    if pilot != Scores(Input(), Truth(), Design()):
        refuse("with a pilot", auc=auc, specificity=assumed.specificity)
        curves = pilot.read().curves()
        if len(curves) != 2:
            raise InputError("A pilot is for comparing two scores. Give --score twice.")
        return _called(rw.sample_size.difference, "to two AUCs", curves, options)
    if "sensitivity" in options or "specificity" in options:
        refuse("to sensitivity or specificity", auc=auc)
        return _called(rw.sample_size.accuracy, "to sensitivity or specificity", [], options)
    if len(aucs) > 2:
        raise InputError(f"--auc is given {len(aucs)} times. Give one AUC, or two to compare.")
    if len(aucs) == 2 or {"difference", "correlation", "margin"} & set(options):
        return _called(rw.sample_size.difference, "to two AUCs", aucs, options)
    return _called(rw.sample_size.auc, "to one AUC", aucs, options)


def _called(
    function: Callable[..., Result], design: str, values: list[Any], options: dict[str, Any]
) -> Result:
    taken = signature(function).parameters
    refuse(design, **{name: value for name, value in options.items() if name not in taken})
    return function(*values, **options)
