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
from ..core.metrics import METRICS, RATIO, Metric, Proportion, TransformedProportion
from ..core.options import Options, checked_options
from ..kernels.arrays import Floats
from .pivots import ExplicitLimits, Pivot, TransformedWald, Wald
from .proportions import exact_limit, proportion_size, wilson_limit

INTERVALS = ("wilson", "exact", "wald")

Limit = Callable[[Any, Any, Any], Any]
_LIMITS: dict[str, Limit] = {"wilson": wilson_limit, "exact": exact_limit}
# Every table is made of these three rates, which are independent in a simple sample.
_RATES = [METRICS[key] for key in ("sensitivity", "specificity", "prevalence")]


def table_options(level: float, interval: str, plain: bool) -> Options:
    """Check the options of a table, whose cells are `plain` counts or not."""
    options = checked_options(level, interval, INTERVALS)
    if interval == "exact" and not plain:
        raise InputError(
            Given("interval", "exact"),
            " needs plain counts, and these allow for weights, clusters or "
            "censoring. Leave it out.",
        )
    return options


def table_estimate(metric: Metric, cells: Cells, options: Options) -> Estimate:
    """A metric at once, and its interval on first use."""
    pivot = table_pivot(metric, cells, options.interval)
    return Estimate._deferred(
        pivot.value, lambda: (*pivot.limits(options.level), pivot.se), options.level, pivot.method
    )


def table_pivot(metric: Metric, cells: Cells, interval: str) -> Pivot:
    """A metric's sampling distribution, by one of `INTERVALS`."""
    cells = metric.cells_for(cells)
    value, se = float(metric(*cells.mass)), cells.se(metric.gradient(cells.mass))
    if math.isnan(value) or (not cells.plain and cells.units < 2):
        return Wald(value, math.nan, method=interval)
    if interval == "wald":
        if metric.bounds == RATIO:
            return _on_log_scale(metric, cells, value, se)
        return Wald(value, se, method=interval, bounds=metric.bounds)
    limit, formula = _LIMITS[interval], metric.formula
    if isinstance(formula, Proportion | TransformedProportion):
        at, method = _of_proportion(formula, cells, limit), interval
    else:
        at, method = _propagated(metric, cells, limit), f"propagated {interval}"
    return _around(value, se, at, method, metric)


def _around(
    value: float, se: float, at: Callable[[float], float], method: str, metric: Metric
) -> Pivot:
    def holding(deviate: float) -> float:
        return (max if deviate > 0 else min)(at(deviate), value)

    return ExplicitLimits(value, se, holding, method=method, bounds=metric.bounds)


def _of_proportion(
    formula: Proportion | TransformedProportion, cells: Cells, limit: Limit
) -> Callable[[float], float]:
    share, link = (
        (formula, float) if isinstance(formula, Proportion) else (formula.share, formula.link)
    )
    rate, size = share(*cells.mass), proportion_size(cells, share)
    return lambda deviate: float(link(limit(rate, size, deviate)))


def _on_log_scale(metric: Metric, cells: Cells, value: float, se: float) -> Pivot:
    """Simel's (1991) and Woolf's (1955) intervals, with a half added to all cells if one is 0."""
    if not cells.mass.all():
        products = None if cells.products is None else cells.products + np.eye(4) / 2
        cells = replace(cells, mass=cells.mass + 0.5, products=products)
    inner = TransformedWald(
        float(metric(*cells.mass)), cells.se(metric.gradient(cells.mass)), bounds=RATIO
    )
    return _around(value, se, inner.limit, "log", metric)


def _propagated(metric: Metric, cells: Cells, limit: Limit) -> Callable[[float], float]:
    """Newcombe's (2011) propagation of imprecision.

    Each rate moves to its own limit at some deviate, and the squares of those deviates sum to z².
    The metric's limits are the least and the most that it then takes. No derivative of the metric
    is needed, so an empty cell does no harm.
    """
    rates = _RATES[: 2 if metric.by_class else 3]

    @cache
    def sampled() -> tuple[Floats, Floats, Floats]:
        shares = [rate.formula for rate in rates if isinstance(rate.formula, Proportion)]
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

        most = _most_on_sphere(statistic, len(rates))
        return most if deviate > 0 else -most

    return at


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
