"""The notes and Methods sentences of a reader study."""

from collections.abc import Iterator, Sequence

from ...core.errors import listing, plural
from ...core.messages import Note
from ...view.bibliography import DELONG_1988, HILLIS_2007, NEWCOMBE_2006, OBUCHOWSKI_1995
from ...view.content import Method
from ..curves.wording import design_line
from .anova import Anova

TEST = "Obuchowski and Rockette's method"
_COVARIANCES = {
    "jackknife": Method("Covariances of the AUCs came from the jackknife over cases."),
    "delong": Method("Covariances of the AUCs were DeLong's.", [DELONG_1988]),
    "unbiased": Method("Covariances of the AUCs were the unbiased ones of U-statistics."),
}


def lead(anova: Anova) -> str:
    """The readers, the cases and the direction."""
    readers = plural(len(anova.readings.readers), f"{anova.readers} reader")
    return f"{readers}; {anova.cases} cases, {design_line(anova.readings.cases)}"


def sources(anova: Anova) -> tuple[str, ...]:
    """The test's references. Hillis' degrees of freedom are for random readers and cases."""
    return (OBUCHOWSKI_1995, HILLIS_2007) if anova.readers == anova.cases else (OBUCHOWSKI_1995,)


def methods(anova: Anova, interval: str) -> Iterator[Method]:
    """The Methods sentences on the model, the covariances and the intervals."""
    design = "readers and cases as random, and Hillis' degrees of freedom"
    if anova.readers != anova.cases:
        design = f"readers as {anova.readers} and cases as {anova.cases}"
    text = f"The readers' empirical AUCs were analysed by {TEST}, with {design}."
    yield Method(text, sources(anova))
    if anova.readings.has_algorithm:
        yield Method("The algorithm was taken as fixed, and compared with the readers' mean AUC.")
    if anova.cases == "random":
        yield _COVARIANCES[anova.covariance]
    if interval == "score":
        yield Method(
            "Confidence intervals for mean AUCs were Newcombe's score intervals, with the variance "
            "scaled to this analysis's as implemented in rocwise.",
            [NEWCOMBE_2006],
        )
    else:
        scale = ", on the logit scale" * (interval == "logit")
        quantile = "z" if anova.readers == "fixed" else "t"
        yield Method(
            f"Confidence intervals for mean AUCs were the mean ± {quantile} standard errors{scale}."
        )


def notes(anova: Anova, places: Sequence[int]) -> Iterator[Note]:
    """Notes on fixed factors, and on reversed or two-valued scores, at `places`."""
    readings = anova.readings
    yield from readings.rows.notes()
    for kind in ("readers", "cases"):
        if getattr(anova, kind) == "fixed":
            yield Note(
                "fixed-effects", f"With fixed {kind}, the findings hold for these {kind} alone."
            )
    named = {
        _reading(anova, place, reader): sample
        for place in places
        for reader, sample in zip(readings.readers, readings.samples[place], strict=True)
    }
    if wrong := [name for name, sample in named.items() if sample.auc < 0.5]:
        yield Note(
            "reversed-score",
            f"The AUC is under 0.5 for {listing(wrong)}. Check that every reader used the scale "
            "the same way round: the direction is never chosen from the data.",
        )
    if coarse := [name for name, sample in named.items() if len(sample.tally.keys) <= 2]:
        yield Note(
            "two-valued-score",
            f"The scores of {listing(coarse)} have at most two values, like decisions. Such an AUC "
            "is the balanced accuracy, and is unfairly low beside that of graded scores.",
        )


def _reading(anova: Anova, place: int, reader: str) -> str:
    readings = anova.readings
    if readings.has_algorithm and place == 0:
        return readings.modalities[0]
    several = len(readings.modalities) > 1 and not readings.has_algorithm
    return f"reader {reader} in {readings.modalities[place]}" if several else f"reader {reader}"
