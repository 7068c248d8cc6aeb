"""The tables of a paper on diagnostic accuracy."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...core.errors import listing
from ...core.estimate import Estimate, percent
from ...core.metrics import METRICS, RATIO, Proportion
from ...core.multiplicity import holm
from ...view.content import Count, P, Rounded, Table
from ...view.wording import capitalized, p_text
from ..comparison.joint_test import JointComparison
from ..comparison.result import Comparison
from ..imbalance.precision_curve import precision_recall
from ..tables.result import TwoByTwo
from .cohorts import Cohort, StudyContent
from .coordinates import HEADINGS
from .index_test import IndexTest
from .terms import Terms

RATES = ("sensitivity", "specificity")
# The metrics that each test's details always have, and those that can be added.
_DETAILS = ("accuracy", "youden", "dor")
FURTHER = (
    *(key for key in METRICS if key not in (*HEADINGS, *_DETAILS)),
    *("average_precision", "no_information_rate"),
)
_CELLS = ("True positives", "False negatives", "False positives", "True negatives")
_ABBREVIATIONS = (
    "CI, confidence interval; LR+ and LR−, positive and negative likelihood ratio; NPV and PPV, "
    "negative and positive predictive value."
)
_AUC = "AUC, area under the ROC curve"


def marker_table(content: StudyContent, cohort: Cohort) -> Table:
    """A row for each test, with its AUC, cut-off, rates, predictive values and ratios."""
    terms, model = content.terms, content.combination
    labels = {"name": capitalized(content.noun), "n": "n", "auc": "AUC", "cutoff": "Cut-off"}
    labels |= {key: _heading(terms, key, label) for key, label in HEADINGS.items()}
    rows: list[Sequence[Any]] = []
    for name, test in cohort.tests.items():
        cells = [_cell(terms, test.predictive, key, test, key in RATES) for key in HEADINGS]
        rows.append([name, test.size, _auc(terms, test), test.rule, *cells])
        if test.kind == "model" and not cohort.frozen:
            blank = [None] * (1 + len(HEADINGS))
            rows.append(["  corrected", None, terms.index(model.corrected.auc), *blank])
    title = f"{'Weighted diagnostic' if content.weighted else 'Diagnostic'} accuracy"
    title += f" for {terms.condition}" * bool(terms.condition) + cohort.where
    return _table("markers", title, labels, rows, _marker_notes(content, cohort))


def _marker_notes(content: StudyContent, cohort: Cohort) -> Iterator[str]:
    terms, tests = content.terms, cohort.tests.values()
    yield f"Sensitivity and specificity follow their observed counts{_unweighted(content)}."
    if content.prevalence is not None:
        yield f"PPV and NPV are for a prevalence of {percent(content.prevalence)}."
    if cohort.frozen:
        yield f"Nothing was chosen or fitted in these {terms.subjects}."
    elif any(test.chosen for test in tests):
        yield f"A cut-off that was chosen in these {terms.subjects} flatters its estimates."
    if (model := content.combination) is not None:
        corrected = "" if cohort.frozen else "; the line beneath corrects its AUC for optimism"
        yield f"{model.name} is the risk from a logistic model of the others{corrected}."
    if lost := listing(f"{sum(x.invalid):,} of {x.name}" for x in tests if any(x.invalid)):
        yield f"{capitalized(terms.indeterminate)} results are left out: {lost}."
    yield f"{_AUC}; " * any(test.graded for test in tests) + _ABBREVIATIONS


def corrected_table(content: StudyContent) -> Table:
    """Each cut-off that was chosen, with its observed rates beside the corrected ones."""
    terms, cohort, rows = content.terms, content.cohorts[0], []
    for name, test in cohort.tests.items():
        if (best := test.cutpoint) is not None:
            _, low, high = best.threshold._texts()
            limits = "" if low == "undefined" else f" ({_limit(low)} to {_limit(high)})"
            rates = [
                (_cell(terms, test.table, key, test), terms.rate(getattr(best.corrected, key)))
                for key in RATES
            ]
            rows.append([name, test.rule + limits, *rates[0], *rates[1]])
    level = percent(content.tests[0].curve.options.level)
    labels = {"name": capitalized(content.noun), "cutoff": f"Cut-off ({level} CI)"}
    for key in RATES:
        labels[key] = terms.rate_heading(capitalized(key))
        labels[f"corrected_{key}"] = terms.rate_heading("Corrected")
    tied = [x.name for x in content.tests if x.cutpoint and len(x.cutpoint.optima) > 1]
    notes = [
        f"Each rate follows its observed counts{_unweighted(content)}. The corrected one beside it "
        f"allows for the choice of the cut-off, and is the one to expect in new {terms.subjects}.",
        f"Several cut-offs were equally good for {listing(tied)}." * bool(tied),
    ]
    title = f"Cut-offs, with their rates as observed and corrected for optimism{cohort.where}"
    return _table(None, title, labels, rows, notes)


def cross_table(content: StudyContent, name: str) -> Table:
    """A test's results against the reference standard's, in each cohort."""
    terms, rows = content.terms, list[Sequence[Any]]()
    for cohort in content.cohorts:
        test, indent = cohort.tests[name], "  " * bool(cohort.label)
        tp, fn, fp, tn = test.counts or test.table._cells.numbers()
        lines = {"Positive": (tp, fp), capitalized(terms.indeterminate): test.invalid}
        lines = {x: pair for x, pair in lines.items() if x == "Positive" or any(pair)}
        lines["Negative"] = fn, tn
        lines["Total"] = tuple(np.sum(list(lines.values()), axis=0))
        rows += [(capitalized(cohort.title), None, None, None)] * bool(cohort.label)
        rows += [(indent + x, *map(Count, (*pair, sum(pair)))) for x, pair in lines.items()]
    labels = dict(zip(("result", "with", "without"), (name, *terms.headings), strict=True))
    against = terms.reference or "the reference standard"
    title = f"Results of {name} {test.rule}".strip() + f" against {against}"
    note = "Counts are as observed, without weights." if test.counts else "Counts are weighted."
    return _table(None, title, labels | {"total": "Total"}, rows, [note * test.weighted])


def invalid_table(content: StudyContent, cohort: Cohort) -> Table:
    """The rates with the results that are neither left out, all wrong, and all right."""
    terms, rows = content.terms, list[Sequence[Any]]()
    for name, test in cohort.tests.items():
        if cases := test.table.indeterminate:
            counts = f"{sum(test.invalid):,}/{test.size + sum(test.invalid):,}"
            rows.append((name, terms.rate(cases.share, counts), None, None))
            tables = {"Left out": test.table, "All wrong": cases.worst, "All right": cases.best}
            for case, table in tables.items():
                cells = (_cell(terms, table, x, IndexTest.of_table(table, name)) for x in RATES)
                rows.append((f"  {case}", None, *cells))
    labels = {"name": "Test", "share": terms.rate_heading(capitalized(terms.indeterminate))}
    labels |= {key: terms.rate_heading(capitalized(key)) for key in RATES}
    title = f"Accuracy with {terms.indeterminate} results left out or counted{cohort.where}"
    note = f"Each rate follows its observed counts{_unweighted(content)}."
    return _table(None, title, labels, rows, [note])


def comparison_table(
    content: StudyContent, cohort: Cohort, comparison: Comparison | JointComparison
) -> Table:
    """The differences between each pair, in AUC or in sensitivity and specificity."""
    every = [comparison, *comparison.also.values()]
    pairs = [x for each in every for x in (each.pairs if hasattr(each, "pairs") else [each])]
    joint = [
        f"The test that all have the same {x._contrast.statistics[0].label} gave {p_text(x.p)}."
        for x in every
        if isinstance(x, JointComparison)
    ]
    title = f"Differences in {listing(x._contrast.statistics[0].label for x in every)}"
    return _differences(content.terms, title + cohort.where, pairs, joint)


def model_table(content: StudyContent, cohort: Cohort) -> Table:
    """The frozen model against each marker, in a cohort that it was not fitted to."""
    pairs = list(cohort.against.values())
    adjusted = holm(np.array([pair.p for pair in pairs])).tolist()
    pairs = [replace(pair, p_adjusted=p) for pair, p in zip(pairs, adjusted, strict=True)]
    title = f"The combined model's AUC against each marker's{cohort.where}"
    return _differences(content.terms, title, pairs, [])


def _differences(terms: Terms, title: str, pairs: Sequence[Comparison], notes: list[str]) -> Table:
    rates = pairs[0]._contrast.metric in RATES
    rows = [
        (
            " minus ".join(pair.names),
            capitalized(pair._contrast.metric) if rates else None,
            pair.n,
            terms.difference(pair.difference) if rates else terms.index(pair.difference),
            P(pair.p),
            None if pair.p_adjusted is None else P(pair.p_adjusted),
        )
        for pair in pairs
    ]
    unit = ", percentage points" * (rates and not terms.fractions)
    labels = {"pair": "Comparison", "of": "In", "n": "n", "difference": f"Difference{unit}"}
    labels |= {"p": "p", "p_adjusted": "p, Holm-adjusted"}
    notes = [f"n is the number of {terms.subjects} with both results.", *notes]
    if pairs[0].method == "venkatraman":
        notes.append("p is for the whole curves being the same.")
    elif pairs[0].alternative != "two-sided":
        margin = "" if pairs[0].margin is None else f", at a margin of {pairs[0].margin:g}"
        notes.append(f"p is one-sided ({pairs[0].alternative}{margin}).")
    return _table(None, title, labels, rows, notes)


def subgroup_table(content: StudyContent, cohort: Cohort, name: str) -> Table:
    """A test in each subgroup, at the cut-off that all share."""
    terms, test = content.terms, cohort.tests[name]
    rows = [
        (label, x.size, _auc(terms, x), *(_cell(terms, x.table, key, x) for key in RATES))
        for label, x in (*test.by_group.items(), ("All", test))
    ]
    labels = {"group": f"{content.by}", "n": "n", "auc": "AUC"}
    labels |= {key: terms.rate_heading(capitalized(key)) for key in RATES}
    notes = [f"Each rate follows its observed counts{_unweighted(content)}."]
    if any(not x.curve._basis.has_both_classes for x in test.by_group.values()):
        notes.append(f"A blank needs {terms.subjects} of a kind that the subgroup lacks.")
    if rest := test.size - sum(x.size for x in test.by_group.values()):
        notes.append(f"In no subgroup, for want of a value of {content.by}: {rest:,}.")
    if cohort.roc and (between := cohort.roc.between.get(name)):
        notes.append(f"The test that the subgroups have the same AUC gave {p_text(between.p)}.")
    title = f"{name} {test.rule}".strip() + f", by {content.by}{cohort.where}"
    return _table(None, title, labels, rows, notes)


def details_table(content: StudyContent, name: str) -> Table:
    """A test's counts and further metrics, with a column for each cohort."""
    columns = [dict(_details(content.terms, x.tests[name])) for x in content.cohorts]
    labels = {"statistic": "Statistic"}
    labels |= {x.label or "value": capitalized(x.title) or "Estimate" for x in content.cohorts}
    test = content.cohorts[0].tests[name]
    rows = [(label, *(column[label] for column in columns)) for label in columns[0]]
    notes = [
        "Counts are as observed, and estimates are weighted."
        * (test.weighted and bool(test.counts)),
        f"What depends on the prevalence is for one of {percent(content.prevalence or 0)}."
        * (content.prevalence is not None),
    ]
    return _table(None, f"Details of {name} {test.rule}".strip(), labels, rows, notes)


def _details(terms: Terms, test: IndexTest) -> Iterator[tuple[str, Any]]:
    weighted = [Count(x) for x in test.table._cells.mass]
    for place, label in enumerate(_CELLS):
        if test.counts:
            yield label, test.counts[place]
        if test.weighted:
            yield f"{label}, weighted", weighted[place]
    if test.graded and test.kind != "model":
        yield f"p for an AUC of {test.curve.null:g}", P(test.curve.p)
    for key in (*_DETAILS, *terms.also):
        if key == "average_precision":
            if test.graded:
                whole = test.curve._basis.has_both_classes
                area = precision_recall(test.curve).average_precision if whole else None
                yield "Average precision", area if area is None else terms.index(area)
        elif key == "no_information_rate":
            rate = Estimate(test.table.no_information_rate)
            yield terms.rate_heading("No-information rate"), terms.rate(rate)
        else:
            label = _heading(terms, key, capitalized(METRICS[key].label))
            counted = test.prevalence is None or METRICS[key].by_class
            yield label, _cell(terms, test.predictive, key, test, counted)


def _cell(
    terms: Terms, table: TwoByTwo, key: str, test: IndexTest, counted: bool = True
) -> Rounded | None:
    """A metric in the form that suits it, after the test's observed counts if `counted`."""
    estimate, metric = getattr(table, key), METRICS[key]
    if isinstance(metric.formula, Proportion):
        return terms.rate(estimate, test.fraction(key) if counted else "")
    return terms.ratio(estimate) if metric.bounds == RATIO else terms.index(estimate)


def _heading(terms: Terms, key: str, label: str) -> str:
    return terms.rate_heading(label) if isinstance(METRICS[key].formula, Proportion) else label


def _auc(terms: Terms, test: IndexTest) -> Rounded | None:
    return terms.index(test.curve.auc) if test.graded else None


def _unweighted(content: StudyContent) -> str:
    return ", but all estimates are weighted" * content.weighted


def _limit(text: str) -> str:
    """A limit of a cut-off, without the many digits of a computed value."""
    try:
        value = float(text)
    except ValueError:
        return text
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    return text if value.is_integer() or float(f"{value:.6g}") == value else f"{value:.4g}"


def _table(
    key: str | None,
    title: str,
    labels: Mapping[str, str],
    rows: Iterable[Sequence[Any]],
    notes: Iterable[str],
) -> Table:
    """The table, without the columns that are empty."""
    table = Table.of_rows(key, title, labels, rows)
    used = [f for f in table.fields if not f.values or any(x not in (None, "") for x in f.values)]
    return replace(table, fields=used, note=" ".join(filter(None, notes)))
