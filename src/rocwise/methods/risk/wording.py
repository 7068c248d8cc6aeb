"""The lead of every result of risks, and the labels, notes and Methods of calibration."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...core.errors import plural
from ...core.messages import Note
from ...core.options import OWN_INTERVAL, Options
from ...core.rows import Rows
from ...core.sample import Sample
from ...view.bibliography import AUSTIN_2019, KORN_1998, SPIEGELHALTER_1986
from ...view.content import Method
from ...view.wording import design_methods, interval_method
from .calibration_fit import CalibrationFit

# Each statistic's key, its label, and what to hold it against.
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
    ("log_loss", "Log loss", "mean over observations"),
    ("mcfadden_r2", "McFadden R²", ""),
    ("cox_snell_r2", "Cox-Snell R²", ""),
    ("nagelkerke_r2", "Nagelkerke R²", ""),
    ("discrimination_slope", "Discrimination slope", ""),
    ("mean_absolute_error", "Mean absolute error", ""),
)
_ENOUGH = 100
_SCORE = Method(
    "Confidence intervals used sandwich standard errors for the calibration intercept and slope, "
    "and were score intervals that allow for skewness for O:E and the overall measures, with low "
    "variances shrunken towards those that the calibration line implies, as implemented in rocwise."
)
_WALD = Method(
    "Confidence intervals for calibration and overall measures were Wald intervals, with "
    "model-based standard errors for the intercept and slope."
)
_BAND = Method(
    "The curve's band was a pointwise score band, extended towards a curve of half the span, as "
    "implemented in rocwise."
)
_GAPS = Method(
    "Intervals for the ICI, E50, E90 and ECE allowed for the size that noise alone gives them, by "
    "simulation, as implemented in rocwise."
)
_EFFECTIVE = Method(
    "Intervals were made at the design's effective sample size and degrees of freedom.", [KORN_1998]
)


def risk_line(sample: Sample) -> str:
    """The numbers with and without the event."""
    event = f" ({text})" if (text := sample.labels.texts()[0]) else ""
    return f"{plural(sample.n_positive, 'event')}{event} in {plural(sample.rows.count(), 'row')}"


def design_sentences(rows: Rows, options: Options) -> tuple[Method, ...]:
    """The Methods sentences on weights and clusters."""
    effective = options.interval == OWN_INTERVAL and not rows.simple
    return *design_methods(rows), *[_EFFECTIVE] * effective


def methods(fit: CalibrationFit, options: Options, rows: Rows) -> list[Method]:
    """The Methods sentences on the estimates and their intervals."""
    smoothing = fit.smoothing
    own = {"score": _SCORE, "wald": _WALD} if rows.simple else {"score": _SCORE}
    how = ", chosen by Mallows' Cp as implemented in rocwise" * (smoothing.span is None)
    gaps = _GAPS
    if options.conventional or options.interval == "bootstrap":
        resampled = replace(options, interval="bootstrap")
        gaps = interval_method("the ICI, E50, E90 and ECE, at that span,", resampled, {})
    equal = "size, as far as tied risks allowed" if smoothing.binning == "quantile" else "width"
    return [
        Method(
            "Calibration was assessed by the ratio of observed to expected events (O:E), and by "
            "logistic regression on the logit of the risk: the slope, and the intercept with the "
            "slope held at 1."
        ),
        Method(
            f"The calibration curve was estimated by loess (degree {smoothing.degree}, span "
            f"{fit.span:.3g}{how}), and summarised by the integrated "
            "calibration index (ICI), E50 and E90. The expected calibration error (ECE) used "
            f"{plural(smoothing.bins, 'bin')} of equal {equal}.",
            [AUSTIN_2019],
        ),
        interval_method("calibration and overall measures", options, own),
        Method("The curve's band was a pointwise Wald band.") if options.conventional else _BAND,
        gaps,
        Method("Perfect calibration was tested by Spiegelhalter's z.", [SPIEGELHALTER_1986]),
        *design_sentences(rows, options),
    ]


def notes(sample: Sample, fit: CalibrationFit) -> Iterator[Note]:
    """Notes on risks of 0 and 1, on undefined coefficients and on few events."""
    risk = sample.score
    if certain := sample.rows.count((risk == 0) | (risk == 1)):
        yield Note(
            "certain-risks",
            f"The intercept and slope leave out {plural(certain, 'row')} with a risk of exactly 0 "
            "or 1, which has no logit. Every other estimate includes them.",
        )
    if wrong := sample.rows.count(risk == ~sample.positive):
        yield Note(
            "infinite-log-loss",
            f"In {plural(wrong, 'row')} a risk of 0 or 1 proved wrong, so the log loss and the R² "
            "measures are infinite. If the risks were rounded, give them with more digits.",
        )
    if math.isnan(fit.value("intercept")):
        yield Note(
            "undefined-intercept",
            "The intercept is undefined: it needs both outcomes among risks between 0 and 1.",
        )
    if math.isnan(fit.value("slope")):
        yield Note(
            "undefined-slope",
            "The slope is undefined: the risks of events and non-events do not vary or overlap.",
        )
    if min(sample.n_positive, sample.n_negative) < _ENOUGH:
        yield Note(
            "few-events",
            f"With fewer than {_ENOUGH} events or non-events, the calibration curve is rough, and "
            "noise inflates ICI, E50, E90 and ECE. Read their intervals.",
        )
