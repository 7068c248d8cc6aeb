"""Tails and quantiles. The normal ones need no SciPy, which is slow to import."""

import math
from statistics import NormalDist


def quantile(probability: float, df: float = math.inf) -> float:
    """The quantile of Student's t, or of the normal where `df` is infinite."""
    if not 0 < probability < 1:
        return math.nan if math.isnan(probability) else math.copysign(math.inf, probability - 0.5)
    if df == math.inf:
        return NormalDist().inv_cdf(probability)
    from scipy.special import stdtrit

    return float(stdtrit(df, probability))


def critical_value(level: float, df: float = math.inf) -> float:
    """The multiple of the standard error that a two-sided interval spans: 1.96 at 0.95."""
    return -quantile((1 - level) / 2, df)


def upper_tail(statistic: float, df: float = math.inf) -> float:
    """The chance that Student's t, or the normal, exceeds `statistic`."""
    if df == math.inf:
        return math.erfc(statistic / math.sqrt(2)) / 2
    from scipy.special import stdtr

    return float(stdtr(df, -statistic))


def p_value(statistic: float, alternative: str = "two-sided", df: float = math.inf) -> float:
    """The p-value of a z or t statistic: `"two-sided"`, `"greater"` or `"less"`."""
    if alternative == "two-sided":
        return 2 * upper_tail(abs(statistic), df)
    return upper_tail(statistic if alternative == "greater" else -statistic, df)


def chi_square_p(statistic: float, df: float, error_df: float = math.inf) -> float:
    """The upper tail of chi-square; with `error_df`, that of F at `statistic / df`."""
    from scipy.special import chdtrc, fdtrc

    if error_df == math.inf:
        return float(chdtrc(df, statistic))
    return float(fdtrc(df, error_df, statistic / df))
