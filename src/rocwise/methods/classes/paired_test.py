"""The paired test of two means over classes."""

import math
from dataclasses import replace

import numpy as np

from ...inference.effective_size import satterthwaite_df
from ...inference.pivots import Pivot, Wald
from ...inference.statistic import Statistic
from ...kernels.arrays import Ints


def paired_t(first: Statistic, second: Statistic, classes: Ints) -> Pivot | None:
    """Wald's test on Satterthwaite's degrees of freedom, since one rare class can carry a mean.

    It is None, for the general test, where the classes barely overlap or the means do not differ.
    """
    if not (first.own and second.own and first.influence and second.influence):
        return None
    if (
        math.isnan(first.value + second.value)
        or first.own().small_sample
        or second.own().small_sample
    ):
        return None
    own = first.influence()
    rows, gaps = own.rows, own.values - second.influence().values
    se = math.sqrt(replace(own, values=gaps).variance())
    if not se > 1e-6 * first.own().se:
        return None
    members = [classes == each for each in np.unique(classes)]
    parts = [float(rows.products((gaps * member)[None])[0, 0]) for member in members]
    df = min(satterthwaite_df(parts, [rows.units(member) for member in members]), rows.units() - 1)
    return Wald(first.value - second.value, se, method="influence", bounds=(-1, 1), df=df)
