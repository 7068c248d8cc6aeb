"""The labels, notes and Methods sentences of a calibration analysis."""

import math
from collections.abc import Iterator

from ...core.errors import plural
from ...core.options import Options
from ...core.rows import Rows
from ...core.sample import Sample
from ...view.bibliography import AUSTIN_2019
from ...view.content import Method
from ...view.wording import design_methods, interval_method
from .calibration_fit import CalibrationFit, Smoothing

# Each figure's key, its label, and what to hold it against.
FACTS = (
    ("oe_ratio", "O:E ratio", "ideally 1; above, risks are too low"),
    ("intercept", "Intercept", "ideally 0; above, risks are too low"),
    ("slope", "Slope", "ideally 1; below, risks are too extreme"),
    ("ici", "ICI", "mean gap between risk and curve"),
    ("e50", "E50", "median gap"),
    ("e90", "E90", "90th percentile of the gaps"),
    ("emax", "Emax", "largest gap"),
    ("ece", "ECE", "mean gap in bins"),
    ("brier", "Brier score", ""),
    ("scaled_brier", "Scaled Brier score", "0 for giving everyone the event rate"),
    ("log_loss", "Log loss", "mean over rows"),
    ("mcfadden_r2", "McFadden R²", ""),
    ("cox_snell_r2", "Cox-Snell R²", ""),
    ("nagelkerke_r2", "Nagelkerke R²", ""),
    ("discrimination_slope", "Discrimination slope", ""),
    ("mean_absolute_error", "Mean absolute error", ""),
)
_ENOUGH = 100
_SCORE = Method(
    "Confidence intervals used robust standard errors for the calibration intercept and slope, and "
    "were score intervals that allow for skewness for O:E and the overall measures, as implemented "
    "in rocwise."
)
_WALD = Method(
    "Confidence intervals for calibration and overall measures were Wald intervals, with "
    "model-based standard errors for the intercept and slope."
)
_GAPS = Method(
    "Intervals for the ICI, E50, E90 and ECE inverted a test under simulated normal noise, as "
    "implemented in rocwise."
)


def methods(smoothing: Smoothing, options: Options, rows: Rows) -> list[Method]:
    """What was estimated, and how the intervals were made."""
    own = {"score": _SCORE, "wald": _WALD} if rows.simple else {"score": _SCORE}
    equal = "width"
    if smoothing.binning == "quantile":
        equal = "size, as far as tied risks allowed"
    return [
        Method(
            "Calibration was assessed by the ratio of observed to expected events (O:E), and by "
            "logistic regression on the logit of the risk: the slope, and the intercept with the "
            "slope held at 1."
        ),
        Method(
            f"The calibration curve was estimated by loess (degree {smoothing.degree}, span "
            f"{smoothing.span:.3g}) with a pointwise score band, and summarised by the integrated "
            "calibration index (ICI), E50 and E90. The expected calibration error (ECE) used "
            f"{plural(smoothing.bins, 'bin')} of equal {equal}.",
            [AUSTIN_2019],
        ),
        interval_method("calibration and overall measures", options, own),
        *([] if options.interval == "bootstrap" else [_GAPS]),
        *design_methods(rows),
    ]


def notes(sample: Sample, fit: CalibrationFit) -> Iterator[str]:
    """What is undefined, and what could mislead."""
    risk = sample.score
    if certain := sample.rows.count((risk == 0) | (risk == 1)):
        yield (
            f"The intercept and slope leave out {plural(certain, 'row')} with a risk of exactly 0 "
            "or 1, which has no logit. Every other figure includes them."
        )
    if wrong := sample.rows.count(risk == ~sample.positive):
        yield (
            f"In {plural(wrong, 'row')} a risk of 0 or 1 proved wrong, so the log loss and the R² "
            "measures are infinite. If the risks were rounded, give them with more digits."
        )
    if math.isnan(fit.value("intercept")):
        yield "The intercept is undefined: it needs both outcomes among risks between 0 and 1."
    if math.isnan(fit.value("slope")):
        yield "The slope is undefined: the risks of events and non-events do not vary or overlap."
    if min(sample.n_positive, sample.n_negative) < _ENOUGH:
        yield (
            f"With fewer than {_ENOUGH} events or non-events, the calibration curve is rough, and "
            "noise inflates ICI, E50, E90 and ECE. Read their intervals."
        )
