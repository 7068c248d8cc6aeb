"""The function that analyses a reader study."""

from typing import Any

from ...core.columns import column
from ...core.errors import InputError
from ...core.messages import Given, Setting, either
from ...core.options import checked_options, choice
from ...core.sample import read_sample
from ..comparison.api import compare
from .anova import Anova
from .covariances import COVARIANCES
from .modality import Modality
from .readings import line_up
from .result import ReaderStudy

_EFFECTS = ("random", "fixed")


def reader_study(
    truth: Any,
    score: Any,
    *,
    reader: Any,
    case: Any,
    modality: Any = None,
    algorithm: Any = None,
    reference: Any = None,
    data: Any = None,
    positive: Any = None,
    negative: Any = None,
    direction: str = "higher",
    covariance: str = "jackknife",
    readers: str = "random",
    cases: str = "random",
    alternative: str = "two-sided",
    margin: float | None = None,
    missing: str = "raise",
    level: float = 0.95,
    interval: str | None = None,
    conventional: bool = False,
) -> ReaderStudy:
    """Compare the mean AUCs of readers who each scored the same cases in every modality.

    The method is Obuchowski and Rockette's (1995), with Hillis' (2007) degrees of freedom. By
    default the findings extend to other readers and other cases like these. A large p does not
    show that two modalities are alike: for that, test at a margin. The arguments that are not
    listed are those of [`roc`][rocwise.roc].

    Args:
        truth: Each row's label. A row is one reading of one case.
        score: Each row's rating or score.
        reader: Who read it.
        case: Which case was read.
        modality: In which way it was read. Modalities are taken in the order of their labels.
        algorithm: In place of `modality`: the one reader to compare with the mean of the others.
        reference: The modality to put last, so that differences are the others minus it.
        covariance: Of the AUCs over cases: `"jackknife"`, `"delong"` or `"unbiased"`.
        readers: `"random"`, or `"fixed"` for findings on these readers alone.
        cases: `"random"`, or `"fixed"` for findings on these cases alone.
        alternative: For two modalities: `"two-sided"`; `"greater"` or `"less"`, of the first; or
            with a `margin`, `"non-inferiority"` of the first or `"equivalence"`.
        margin: The largest difference in AUC that does not matter, above 0.
        missing: `"raise"`, or `"drop"` to leave out rows with a missing value. What is left must
            still have no gaps.
        interval: Of each mean AUC: `"score"`, the default; `"logit"`, the default for fixed cases;
            or `"wald"` for the mean ± t·SE, which is too narrow near 1.
        conventional: Whether mean AUCs get the last of these, and each reader's AUC DeLong's.

    Raises:
        InputError: If the input cannot be used. For a design with gaps, the message names them.

    Examples:
        >>> import numpy as np, rocwise as rw
        >>> random = np.random.default_rng(0)  # 2 modalities, 5 readers and 80 cases, simulated
        >>> modality, reader, case = np.indices((2, 5, 80)).reshape(3, -1)
        >>> truth = case < 40
        >>> score = truth * (2 - modality) + random.normal(size=80)[case] + random.normal(size=800)
        >>> rw.reader_study(truth, score, reader=reader, modality=modality, case=case).difference
        0.219 (95% CI 0.179 to 0.259)
    """
    _check_design(covariance, readers, cases, interval)
    intervals = ("score", "logit", "wald") if cases == "random" else ("logit", "wald")
    options = checked_options(
        level, interval, intervals, conventional=conventional, textbook="wald"
    )
    if modality is not None and algorithm is not None:
        raise InputError(
            either(map(Given, ("algorithm", "modality")), "and"),
            " cannot both apply: an algorithm is compared with the readers of one modality. Keep "
            "that modality's rows, and leave modality out.",
        )
    if modality is None and reference is not None:
        raise InputError(
            "reference names a modality. Give ", Setting("modality"), " too, or leave it out."
        )
    who, which = column(reader, "reader", data), column(case, "case", data)
    how = None if modality is None else column(modality, "modality", data)
    whole = read_sample(
        truth,
        score,
        data=data,
        positive=positive,
        negative=negative,
        direction=direction,
        missing=missing,
        also=[who, which, *([how] if how else [])],
    )
    readings = line_up(whole, who, which, how, algorithm, reference)
    if readers == "random" and len(readings.readers) < 2:
        raise InputError(
            "One reader cannot show how readers vary. Add readers, or ask for ",
            Setting("readers", "fixed"),
            ".",
        )
    anova = Anova(readings, covariance, readers, cases)
    each = {name: Modality(anova, i, options) for i, name in enumerate(readings.modalities)}
    if len(each) != 2 and (alternative != "two-sided" or margin is not None):
        raise InputError(
            f"alternative and margin apply to two modalities, not {len(each)}. Give the rows of "
            "two, or leave them out."
        )
    first, *others = each.values()
    comparison = compare(first, *others, alternative=alternative, margin=margin) if others else None
    return ReaderStudy(anova, options, each, comparison, algorithm is None and reference is None)


def _check_design(covariance: str, readers: str, cases: str, interval: str | None) -> None:
    choice("covariance", covariance, COVARIANCES)
    choice("readers", readers, _EFFECTS)
    if choice("cases", cases, _EFFECTS) == "fixed":
        if readers == "fixed":
            raise InputError("With fixed readers and fixed cases nothing varies. Leave one random.")
        if covariance != "jackknife" or interval == "score":
            given = ("interval", interval) if interval == "score" else ("covariance", covariance)
            raise InputError(Given(*given), " cannot apply: fixed cases do not vary. Leave it out.")
