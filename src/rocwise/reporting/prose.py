"""The sentences of a report: in plain words for everyone, and in a paper's words for its author."""

from collections.abc import Iterable, Iterator, Sequence

from ..core.errors import listing
from ..core.estimate import Estimate, percent
from ..methods.comparison.joint_test import JointComparison
from ..methods.comparison.result import Comparison
from ..methods.risk import Calibration
from ..methods.studies import Study
from ..view.content import Method
from ..view.wording import p_text
from .document import Block, Chapter, Items, Text
from .provenance import Provenance, software


def for_the_paper(
    methods: Sequence[Method], results: Sequence[str], provenance: Provenance, seeds: Iterable[int]
) -> Chapter:
    """Methods and Results, with numbered references and the command."""
    sources = list(dict.fromkeys(source for method in methods for source in method.sources))

    def cited(method: Method) -> str:
        numbers = ",".join(map(str, sorted({sources.index(x) + 1 for x in method.sources})))
        return f"{method.text.removesuffix('.')} [{numbers}]." if numbers else method.text

    blocks: list[Block] = [Text(" ".join([*map(cited, methods), software(seeds)]), "Methods")]
    blocks += [Text(text, "" if place else "Results") for place, text in enumerate(results)]
    if sources:
        blocks.append(Items("References", sources, numbered=True))
    if provenance.command:
        blocks.append(Text(provenance.command, "Command"))
    return Chapter("For the paper", blocks)


def in_plain_words(study: Study) -> Iterator[str]:
    """What a study found, for a reader who is no statistician."""
    curves = study.roc.curves
    for place, (name, curve) in enumerate(curves.items()):
        meaning = f"{name} ranks such a pair correctly {_share(curve.auc.value)} of the time"
        if not place:
            meaning = (
                f"Take one subject with the condition and one without: {name} ranks them correctly "
                f"{_share(curve.auc.value)} of the time, where guessing gives 50%"
            )
        yield f"{meaning}. That is an AUC of {curve.auc}.{_doubt(curve.auc)}"
    if study.roc.comparison is not None:
        yield _verdict(study.roc.comparison)
    for name, table in study.tables.items():
        rates = study._rates(name)
        chosen = name in study.cutpoints
        start = f"At the {'prespecified ' * study.prespecified}cut-off, {table.label}, it finds"
        if chosen:
            start = f"At the cut-off that suits these data best, {table.label}, expect it to find"
        at = study.predictive.get(name, table)
        yield (
            f"{start} {_range(rates.sensitivity)} of those with the condition, and "
            f"{'to clear' if chosen else 'clears'} {_range(rates.specificity)} of those "
            f"without. Where {_share(at.prevalence.value)} have the condition"
            f"{'' if study.predictive else ', as here'}, {_share(at.ppv.value)} of its positive "
            f"and {_share(at.npv.value)} of its negative results would be right"
            f"{', on the apparent rates' if chosen else ''}."
        )
    for name, calibration in study.calibrations.items():
        yield _calibrated(name, calibration)
    if study.decisions is not None:
        yield study.decisions.view().summary


def _share(value: float) -> str:
    """A percentage that never rounds to all or none unless it is."""
    if value != value:
        return "an undefined share"
    places = next((n for n in range(6) if round(100 * value, n) not in (0, 100)), 0)
    return f"{100 * value:.{places + (0 < value < 0.095)}f}%"


def _range(estimate: Estimate) -> str:
    if estimate.low != estimate.low:
        return _share(estimate.value)
    limits = f"{_share(estimate.low)} to {_share(estimate.high)}"
    return f"{_share(estimate.value)} ({percent(estimate.level)} CI {limits})"


def _doubt(auc: Estimate) -> str:
    if auc.low <= 0.5 <= auc.high:
        return " These data do not show that it does better than guessing."
    return " It does worse than guessing: check its direction." if auc.high < 0.5 else ""


def _verdict(comparison: Comparison | JointComparison) -> str:
    differ = comparison.p < 1 - comparison._contrast.options.level
    names, p = list(comparison.figures), p_text(comparison.p)
    if isinstance(comparison, JointComparison):
        found = "differ in AUC" if differ else "were not shown to differ in AUC"
        return f"{listing(names)} {found} ({p})."
    if (
        comparison.alternative != "two-sided"
        or comparison.method == "venkatraman"
        or comparison.p != comparison.p
    ):
        return comparison.view().summary
    if comparison.difference.low == comparison.difference.high:
        return f"{listing(names)} rank every subject alike, so their AUCs are the same."
    if not differ:
        return (
            f"These data do not show a difference in AUC between {listing(names)} ({p}). That "
            f"does not make them equal: the difference is {comparison.difference}."
        )
    sign = 1 if comparison.difference.value > 0 else -1
    better, worse = names[::sign]
    gap = comparison.difference._rescaled(sign)
    return f"{better} ranks better than {worse}: its AUC is higher by {gap}; {p}."


def _calibrated(name: str, calibration: Calibration) -> str:
    ratio, slope = calibration.oe_ratio, calibration.slope
    level = "too low" if ratio.low > 1 else "too high" if ratio.high < 1 else "not clearly off"
    spread = "too extreme" if slope.high < 1 else "too moderate" if slope.low > 1 else ""
    return (
        f"On average the risks of {name} are {level}: the ratio of observed to predicted events "
        f"is {ratio}.{f' They are {spread}, with a calibration slope of {slope}.' * bool(spread)}"
    )
