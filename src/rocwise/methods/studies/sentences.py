"""A study in a manuscript's words: its summary, its Results and its Methods."""

import math
from collections.abc import Iterator
from dataclasses import replace

from ...core.errors import listing
from ...core.estimate import Estimate, percent
from ...view.bibliography import FDA_2007, HOLM_1979
from ...view.charts import MOST_BANDS
from ...view.content import Method
from ...view.wording import capitalized, distinct_methods, p_text
from ..comparison.joint_test import JointComparison
from ..comparison.result import Comparison
from ..curves.bands import band
from .cohorts import Cohort, StudyContent
from .index_test import IndexTest
from .paper_tables import RATES
from .terms import Terms

# Up to this many AUCs are each given in a summary, and more by their range.
_LISTED = 3


def participants(content: StudyContent) -> str:
    """How many were analysed, and how many had the condition."""
    terms, clauses = content.terms, []
    disease = terms.disease
    if terms.condition is None and terms.labels_speak:
        disease += f" ({terms.classes.texts()[0]})"
    disease += f" by {terms.reference}" * bool(terms.reference)
    for cohort in content.cohorts:
        total, cases = sum(cohort.sizes), cohort.sizes[0]
        share = terms.rate_text(Estimate(cases / total))
        clauses.append(
            f"Of {total:,} {terms.subjects}{cohort.where}, {cases:,} ({share}) had {disease}."
        )
        disease = "it"
    rows = next(iter(content.whole.values())).rows
    clusters = f" They were in {rows.units():,} clusters." * rows.clustered
    weighted = " Counts are as observed, and all other figures are weighted." * content.weighted
    return " ".join(clauses) + clusters + weighted


def summary(content: StudyContent) -> Iterator[str]:
    """The few sentences that open a report."""
    first, *others = content.cohorts
    told = content.featured[:1] if content.combination else content.featured
    sentences = [participants(content), *_discrimination(content, first, brief=True)]
    if not (others and content.combination):
        sentences += [_at_cutoff(content.terms, first.tests[name]) for name in told]
    sentences += _compared(content.terms, first.of_calls)
    yield " ".join(sentences)
    for cohort in others:
        yield " ".join(_validated(content, cohort, told))


def results(content: StudyContent) -> Iterator[str]:
    """The paragraphs of a Results section."""
    terms, (first, *others) = content.terms, content.cohorts
    lost = {name: x.rows.n_dropped for name, x in content.whole.items() if x.rows.n_dropped}
    left_out = listing((f"{count:,} for {name}" for name, count in lost.items()), most=50)
    if len(lost) == len(content.whole) and len(set(lost.values())) == 1:
        left_out = f"{max(lost.values()):,}"
    yield participants(content) + f" Those left out of the analysis numbered {left_out}." * bool(
        lost
    )
    yield " ".join(_discrimination(content, first, brief=False))
    yield " ".join([*_accuracy(content, first), *_compared(terms, first.of_calls)])
    yield " ".join(section.summary() for section in first.risk_sections).strip()
    for cohort in others:
        sentences = [*_validated(content, cohort, content.featured)]
        sentences += _compared(terms, cohort.against.get(content.featured[-1]))
        sentences += [section.summary() for section in cohort.risk_sections]
        yield " ".join(filter(None, sentences))
    yield " ".join(x for cohort in content.cohorts for x in _subgroups(content, cohort))


def _discrimination(content: StudyContent, cohort: Cohort, *, brief: bool) -> Iterator[str]:
    terms, tests = content.terms, content.of_kind("marker")
    tests = sorted(tests, key=lambda test: -test.curve.auc.value)
    start = f"In the {cohort.title.partition(' (')[0]}, the" if cohort.label else "The"
    area = f"{start} area under the ROC curve (AUC)"
    if brief and len(tests) > _LISTED:
        lowest, highest = (
            f"{_index(terms, x.curve.auc)} for {x.name}" for x in (tests[-1], tests[0])
        )
        yield f"{area} ranged from {lowest} to {highest}."
    elif tests:
        each = (f"{_index(terms, x.curve.auc)} for {x.name}" for x in tests)
        yield f"{area} was {listing(each, most=50)}."
    if cohort.roc and not (brief and len(tests) > _LISTED):
        yield from _compared(terms, cohort.roc.comparison)
    if (model := content.combination) is not None:
        apparent, corrected = (_index(terms, x.auc) for x in (model.apparent, model.corrected))
        yield (
            f"A logistic model of {'them all' if len(tests) > 2 else 'both'} had an AUC of "
            f"{apparent.partition(' (')[0]}, or {corrected} corrected for optimism."
        )
        if not brief:
            best = content.featured[-1]
            tested = p_text(model.against([best]).p)
            yield f"The likelihood-ratio test of the model against {best} alone gave {tested}."


def _accuracy(content: StudyContent, cohort: Cohort) -> Iterator[str]:
    terms = content.terms
    for test in (cohort.tests[name] for name in content.featured):
        yield _at_cutoff(terms, test)
        table = test.predictive
        at = f"the {'weighted' if test.weighted else 'observed'} prevalence"
        if content.prevalence is not None:
            at = f"a prevalence of {percent(content.prevalence)}"
        yield (
            f"At {at}, its positive predictive value was {_rate(terms, table.ppv)} and its "
            f"negative predictive value {_rate(terms, table.npv)}."
        )
        if cases := table.indeterminate:
            worst, best = (
                listing(terms.rate_text(getattr(case, key)) for key in RATES)
                for case in (cases.worst, cases.best)
            )
            yield (
                f"Of its {test.size + sum(test.invalid):,} results, {sum(test.invalid):,} "
                f"({terms.rate_text(cases.share)}) {'was' if sum(test.invalid) == 1 else 'were'} "
                f"{terms.indeterminate}; sensitivity and specificity were {worst} with these "
                f"counted as wrong, and {best} with these counted as right."
            )


def _at_cutoff(terms: Terms, test: IndexTest, *, frozen: bool = False) -> str:
    """The observed counts first, then the rates, and beside them the corrected ones."""
    rates: list[str] = []
    for key in RATES:
        if math.isnan((estimate := getattr(test.table, key)).value):
            continue
        parts = [terms.rate_text(estimate) + " weighted" * test.weighted]
        parts.append(terms.limits_text(estimate))
        if test.cutpoint is not None:
            parts.append(f"{terms.rate_text(getattr(test.cutpoint.corrected, key))} corrected")
            parts[-1] += " for optimism" * (not rates)
        counts, *rest = filter(None, [test.fraction(key), *parts])
        rates.append(f"a {key} of {counts}" + f" ({'; '.join(rest)})" * bool(rest))
    found = f"{_subject(test)} had {listing(rates) or 'no results'}."
    if not test.rule:
        return found
    kind = "" if frozen else "exploratory " if test.chosen else "prespecified " * test.stated
    return f"At the {kind}cut-off of {test.rule}, {found}"


def _validated(content: StudyContent, cohort: Cohort, names: list[str]) -> Iterator[str]:
    tests = [cohort.tests[name] for name in names]
    aucs = listing(
        f"{_index(content.terms, x.curve.auc)} for {_subject(x)}"
        for x in tests
        if x.graded and not math.isnan(x.curve.auc.value)
    )
    start = f"In the {cohort.title}, where nothing was chosen or fitted"
    yield f"{start}, the AUC was {aucs}." if aucs else f"{start}, accuracy was as follows."
    yield from (_at_cutoff(content.terms, test, frozen=True) for test in tests)


def _compared(terms: Terms, comparison: Comparison | JointComparison | None) -> Iterator[str]:
    for each in () if comparison is None else (comparison, *comparison.also.values()):
        label = each._contrast.statistics[0].label
        if math.isnan(each.p):
            continue
        if isinstance(each, JointComparison):
            yield f"The test that all have the same {label} gave {p_text(each.p)}."
        elif each.method == "venkatraman":
            yield each._summary()
        else:
            yield _difference(terms, each, label)


def _difference(terms: Terms, pair: Comparison, label: str) -> str:
    of_rates = pair._contrast.metric in RATES
    shown = (terms.difference if of_rates else terms.index)(pair.difference)
    assert shown is not None
    value, low, high = shown._texts()
    unit = " percentage points" * (of_rates and not terms.fractions)
    p = "one-sided " * (pair.alternative != "two-sided") + p_text(pair.p)
    found = f"The difference in {label}, {' minus '.join(pair.names)}, was {value}{unit} "
    found += f"({percent(shown.level)} CI {low} to {high}; {p})."
    if pair.margin is None:
        return found
    verdict = "shown" if pair.shown else "not shown"
    return f"{found} {capitalized(pair.alternative)} at a margin of {pair.margin:g} was {verdict}."


def _subgroups(content: StudyContent, cohort: Cohort) -> Iterator[str]:
    for test in (cohort.tests[name] for name in content.featured):
        start, clauses = f"By {content.by}{cohort.where}, ", list[str]()
        for key in RATES:
            each = [
                f"{_counted(content.terms, x, key)} for {label}"
                for label, x in test.by_group.items()
                if not math.isnan(getattr(x.table, key).value)
            ]
            whose = f"its {key}" if clauses else f"the {key} of {_subject(test)}"
            clauses += [f"{whose} was {listing(each, most=12)}"] * bool(each)
        yield from [f"{start}{'; '.join(clauses)}."] * bool(clauses)


def methods(content: StudyContent) -> Iterator[Method]:
    """The sentences of a Methods section, on what was really done."""
    first, *others = content.cohorts
    markers = content.of_kind("marker")
    yield from map(Method, _design(content))
    if first.roc:
        yield from first.roc.sections[0].methods()
        if not markers[0].curve._summary and len(markers) + bool(content.combination) <= MOST_BANDS:
            yield from band(markers[0].curve).view().methods
    if best := next((test.cutpoint for test in markers if test.cutpoint), None):
        of_table = best.table.view().methods
        yield from (method for method in best.view().methods if method not in of_table)
    for test in markers if content.prespecified else ():
        yield Method(f"The prespecified cut-off for {test.name} was {test.rule}.")
    for test in {x.graded: x for x in content.tests}.values():
        yield from replace(test.predictive, rule=None, indeterminate=None).view().methods
    if content.prevalence is not None:
        at = percent(content.prevalence)
        yield Method(f"Predictive values were calculated for a prevalence of {at}.")
    if any(any(test.invalid) for cohort in content.cohorts for test in cohort.tests.values()):
        yield Method(
            f"{capitalized(content.terms.indeterminate)} results were reported, and left out of "
            "the main estimates; in sensitivity analyses they were counted as all wrong and as all "
            "right.",
            [FDA_2007],
        )
    if content.combination is not None:
        yield from content.combination.view().methods
        yield Method("The model's cut-off was the predicted risk with the highest Youden index.")
    for cohort in content.cohorts:
        described = [cohort.description, cohort.of_calls, *cohort.against.values()]
        yield from distinct_methods(x.view() for x in described if x is not None)
        yield from (method for x in cohort.risk_sections for method in x.methods())
    if any(cohort.against for cohort in others):
        text = "The model was compared with each marker in validation, with Holm's adjustment."
        yield Method(text, [HOLM_1979])
    if content.by is not None:
        shared = ", at the same cut-offs" * any(test.graded for test in content.tests)
        yield Method(f"Subgroups by {content.by} were analysed{shared}, as exploratory.")
        if first.roc and first.roc.between:
            yield Method(
                "Their AUCs were compared as those of separate samples, with no adjustment for "
                "the number of comparisons."
            )


def _design(content: StudyContent) -> Iterator[str]:
    terms, (first, *others) = content.terms, content.cohorts
    if terms.reference:
        yield f"The reference standard for {terms.disease} was {terms.reference}."
    if terms.labels_speak:
        positive, negative = terms.classes.texts()
        yield (
            f"{capitalized(terms.subjects)} recorded as {positive} were taken to have "
            f"{terms.disease}, and those recorded as {negative} not to have it."
        )
    if lower := [test.name for test in content.tests if test.curve.direction == "lower"]:
        yield f"Lower values of {listing(lower, most=100)} were taken to indicate {terms.disease}."
    if any(x.rows.n_dropped for x in content.whole.values()):
        model = ", and the model in those with every result" * bool(content.combination)
        yield (
            f"Each {content.noun} was analysed in the {terms.subjects} with both its result and "
            f"the reference standard's{model}; no value was imputed."
        )
    made = ["Cut-offs were chosen"] * any(x.chosen for x in content.tests)
    made += ["the model was fitted"] * bool(content.combination)
    if others and made:
        later = listing(f"the {cohort.title}" for cohort in others)
        yield f"{listing(made)}{first.where} alone, and applied unchanged to {later}."


def _subject(test: IndexTest) -> str:
    return "the model" if test.kind == "model" else test.name


def _index(terms: Terms, estimate: Estimate) -> str:
    shown = terms.index(estimate)
    return "undefined" if shown is None else str(shown)


def _rate(terms: Terms, estimate: Estimate) -> str:
    limits = terms.limits_text(estimate)
    return terms.rate_text(estimate) + f" ({limits})" * bool(limits)


def _counted(terms: Terms, test: IndexTest, key: str) -> str:
    rate = terms.rate_text(getattr(test.table, key)) + " weighted" * test.weighted
    return f"{counts} ({rate})" if (counts := test.fraction(key)) else rate
