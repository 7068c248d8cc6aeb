"""The interval of any metric of a 2×2 table."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import product
from typing import Any

import numpy as np

from ..core.cells import Cells
from ..core.errors import InputError
from ..core.estimate import Estimate
from ..core.messages import Given
from ..core.metrics import FN, FP, METRICS, RATIO, TN, TP, Metric, Proportion, TransformedProportion
from ..core.options import Options, checked_options
from ..kernels.arrays import Floats
from .pivots import ExplicitLimits, Pivot, TransformedWald, Wald
from .proportions import exact_limit, proportion_df, proportion_size, wilson_limit

INTERVALS = ("wilson", "exact", "wald")

_LIMITS = {"wilson": wilson_limit, "exact": exact_limit}
# Every table is made of these three rates, which are independent in a simple sample.
_RATES = [Proportion(TP, TP + FN), Proportion(TN, FP + TN), Proportion(TP + FN, TP + FN + FP + TN)]
# The likelihood ratio that turns the odds before a call into those after it.
_RATIO_OF_CALL = {tuple(TP + FP): METRICS["lr_positive"], tuple(FN + TN): METRICS["lr_negative"]}

Limits = Callable[[float], float]


def table_options(
    level: float | None,
    interval: str,
    plain: bool,
    conventional: bool | None = None,
    parent: Options | None = None,
) -> Options:
    """Check the options of a table, whose cells are `plain` counts or not.

    `interval` names the limits of proportions, which are the textbook's whichever they are.
    """
    options = checked_options(level, interval, INTERVALS, conventional=conventional, parent=parent)
    if interval == "exact" and not plain:
        raise InputError(
            Given("interval", "exact"),
            " needs plain counts, and these allow for weights, clusters or "
            "censoring. Leave it out.",
        )
    return replace(options, textbook=options.interval)


def table_estimate(
    metric: Metric, cells: Cells, options: Options, prevalence: float | None = None
) -> Estimate:
    """A metric at once, and its interval on first use."""
    pivot = table_pivot(metric, cells, options, prevalence)
    return Estimate._deferred(
        pivot.value, lambda: (*pivot.limits(options.level), pivot.se), options.level, pivot.method
    )


def table_pivot(
    metric: Metric, cells: Cells, options: Options, prevalence: float | None = None
) -> Pivot:
    """A metric's sampling distribution, at a stated prevalence or the sample's."""
    stated = metric.at(prevalence)
    cells = stated.cells_for(cells)
    value, se = float(stated(*cells.mass)), cells.se(stated.gradient(cells.mass))
    formula, df = stated.formula, math.inf
    if _takes_mercaldo(metric, cells, options, prevalence):
        method, at = _mercaldo(metric, cells, options, prevalence)
    elif options.interval == "wald" or (
        options.conventional and not isinstance(formula, Proportion)
    ):
        method, at = "wald", Wald(value, se).limit
        if metric.bounds == RATIO:
            method, at = _on_log_scale(metric, cells, options)
    elif isinstance(formula, Proportion):
        method, at, df = _of_proportion(formula, float, cells, options)
    elif isinstance(formula, TransformedProportion):
        method, at, df = _of_proportion(formula.share, formula.link, cells, options)
    else:
        method, at, df = _propagated(stated, cells, options)
    if math.isnan(value) or (not cells.plain and cells.units < 2):
        return Wald(value, math.nan, method=method)
    if method == "wald":
        return Wald(value, se, method=method, bounds=metric.bounds)

    def holding(deviate: float) -> float:
        return (max if deviate > 0 else min)(at(deviate), value)

    return ExplicitLimits(value, se, holding, method=method, bounds=metric.bounds, df=df)


def _of_proportion(
    share: Proportion, link: Callable[[Any], Any], cells: Cells, options: Options
) -> tuple[str, Limits, float]:
    method, textbook = options.interval, options.conventional
    if not cells.plain:
        method = "deff-wilson" if textbook else "effective-wilson"
    size = proportion_size(cells, share, shrunken=not textbook)

    def at(deviate: float) -> float:
        return float(link(_LIMITS[options.interval](share(*cells.mass), size, deviate)))

    return method, at, math.inf if textbook else proportion_df(cells, share)


def _on_log_scale(ratio: Metric, cells: Cells, options: Options) -> tuple[str, Limits]:
    """Simel's (1991) and Woolf's (1955) intervals, with a half added to all cells if one is 0.

    Under `conventional` it is added only where there would otherwise be no interval.
    """

    def wald(cells: Cells) -> Pivot:
        se = cells.se(ratio.gradient(cells.mass))
        return TransformedWald(float(ratio(*cells.mass)), se, bounds=RATIO)

    counted = wald(cells)
    if cells.mass.all() or (options.conventional and counted.se > 1e-12 * counted.value > 0):
        return "log", counted.limit
    products = None if cells.products is None else cells.products + np.eye(4) / 2
    return "adjusted-log", wald(replace(cells, mass=cells.mass + 0.5, products=products)).limit


def _takes_mercaldo(
    metric: Metric, cells: Cells, options: Options, prevalence: float | None
) -> bool:
    """His interval takes the prevalence as known. At the sample's, it serves to match MedCalc."""
    share = metric.formula
    if not (options.conventional and options.interval != "wald" and isinstance(share, Proportion)):
        return False
    fits = prevalence is not None or (options.interval == "exact" and 0 < metric(*cells.mass) < 1)
    return tuple(share.whole) in _RATIO_OF_CALL and bool(fits)


def _mercaldo(
    metric: Metric, cells: Cells, options: Options, prevalence: float | None
) -> tuple[str, Limits]:
    """Mercaldo's (2007) logit interval: the likelihood ratio's limits, at a known prevalence."""
    share = metric.formula
    assert isinstance(share, Proportion)
    before = float(_RATES[2](*cells.mass)) if prevalence is None else prevalence
    method, ratio = _on_log_scale(_RATIO_OF_CALL[tuple(share.whole)], cells, options)
    of_cases = bool(share.part @ (TP + FN))

    def at(deviate: float) -> float:
        cases, rest = before * ratio(deviate if of_cases else -deviate), 1 - before
        return (cases if of_cases else rest) / (cases + rest) if cases + rest else math.nan

    return "mercaldo" if method == "log" else method, at


def _propagated(metric: Metric, cells: Cells, options: Options) -> tuple[str, Limits, float]:
    """Newcombe's (2011) propagation of imprecision.

    Each rate moves to its own limit at some deviate, and the squares of those deviates sum to z².
    The metric's limits are the least and the most that it then takes. No derivative of the metric
    is needed, so an empty cell does no harm.
    """
    shares, limit = _RATES[: 2 if metric.by_class else 3], _LIMITS[options.interval]

    @cache
    def sampled() -> tuple[Floats, Floats, Floats]:
        rates = [Metric("", share) for share in shares]
        sizes = np.array([proportion_size(cells, share) for share in shares])
        # The rate of an empty class may be anything, which a size near 0 gives.
        values = np.nan_to_num([rate(*cells.mass) for rate in rates], nan=0.5)
        return values, np.maximum(sizes, 1e-9), _mixing(rates, cells)

    def at(deviate: float) -> float:
        values, sizes, mixing = sampled()

        def statistic(directions: Floats) -> Floats:
            hit, pass_, *rest = limit(values, sizes, abs(deviate) * directions @ mixing).T
            ill = rest[0] if rest else 0.5
            found: Floats = metric(
                ill * hit, ill * (1 - hit), (1 - ill) * (1 - pass_), (1 - ill) * pass_
            )
            return found if deviate > 0 else -found

        most = _most_on_sphere(statistic, len(shares))
        return most if deviate > 0 else -most

    method = f"propagated-{options.interval if cells.plain else 'effective-wilson'}"
    return method, at, min(proportion_df(cells, share) for share in shares)


def _mixing(rates: list[Metric], cells: Cells) -> Floats:
    """The square root of the rates' correlation matrix."""
    if cells.plain:
        return np.eye(len(rates))
    covariance = cells.squares(np.nan_to_num([rate.gradient(cells.mass) for rate in rates]))
    spread = np.sqrt(np.maximum(np.diag(covariance), 1e-24))
    correlation = covariance / np.outer(spread, spread)
    np.fill_diagonal(correlation, 1)
    lengths, axes = np.linalg.eigh(correlation)
    root: Floats = axes * np.sqrt(np.maximum(lengths, 0)) @ axes.T
    return root


def _most_on_sphere(statistic: Callable[[Floats], Floats], dimensions: int) -> float:
    """The largest value over all unit vectors, by grids that close in on the best one."""
    grid = _grid(dimensions)
    directions, most = grid[grid.any(axis=1)], -math.inf
    for step in 0.5 * 0.25 ** np.arange(6):
        directions = directions / np.sqrt((directions**2).sum(axis=1, keepdims=True))
        values = np.fmax(statistic(directions), -np.inf)
        best = values.argmax()
        directions, most = directions[best] + step * grid, float(values[best])
    return most


@cache
def _grid(dimensions: int) -> Floats:
    return np.array(list(product(np.arange(-3, 4) / 3, repeat=dimensions)))
