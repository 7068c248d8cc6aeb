"""A study's chapters, in the order in which its paper is read."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from ..core.errors import InputError
from ..methods.findings import Provenance
from ..methods.imbalance.precision_curve import precision_recall
from ..methods.result import Result, picture
from ..methods.studies import paper_tables, plots, sentences
from ..methods.studies.cohorts import Cohort, StudyContent
from ..methods.studies.coordinates import coordinates
from ..methods.studies.flow import stard_flows
from ..view.content import Table, View
from ..view.wording import capitalized
from .conventional import beside_conventional
from .document import Block, Chapter, Content, Figure, Text, section_blocks
from .provenance import account

# The notes whose matter a study's own tables, sentences and checks tell, or that are of statistics
# which it does not show.
TOLD = {"rows-left-out", "selection-bias", "tied-cutoffs", "open-limit", "indeterminate-results"}
TOLD |= {"shared-rows", "pairwise-rows", "joint-rows", "no-group", "one-class", "single-unit"}
TOLD |= {"repeated-ids", "shared-clusters", "few-events", "where", "undefined-test"}
# The pairs of more markers than this go to the appendix.
_COMPARED_IN_BODY = 3


def first_screen(content: StudyContent) -> Iterator[Block]:
    """A few sentences, the table of markers and the curves."""
    said = [*sentences.summary(content)]
    risks = content.cohorts[0].risk_sections
    yield Text(" ".join([*said, *(text for section in risks for text in section.plain_words())]))
    first, *others = (_table(paper_tables.marker_table(content, x)) for x in content.cohorts)
    yield first
    yield Figure("roc", plots.roc_figure(content))
    yield from others


def chapters(content: StudyContent, provenance: Provenance) -> Iterator[Chapter]:
    """The chapters after the first screen, and then those of the appendix."""
    first = content.cohorts[0]
    yield Chapter("Participants", [*_participants(content, provenance)])
    yield Chapter("Discrimination", [*_discrimination(content)])
    title = "At the cut-off" if any(x.graded for x in content.tests) else "Results of the test"
    yield Chapter(title, [*_at_cutoffs(content)])
    yield Chapter("Combined model", [*_model(content)])
    for cohort in content.cohorts:
        for section in (x for x in cohort.risk_sections if x.results):
            yield Chapter(section.title + cohort.where, [*section_blocks(section, "")])
    yield Chapter("Subgroups", [*_subgroups(content)])
    samples, subjects = list(content.whole.values()), content.terms.subjects
    table = account(samples, provenance, subjects, content.terms)
    differ = len(table.fields[0].values) > 1 or any(x.rows.n_dropped for x in samples)
    yield Chapter(table.title, [_table(replace(table, shown=differ))], appendix=True)
    yield Chapter(f"Each {content.noun}", [*_details(content, provenance)], appendix=True)
    if len(content.of_kind("marker")) > _COMPARED_IN_BODY:
        yield Chapter("Each pair of markers", [*_pairs(content)], appendix=True)
    yield Chapter("Conventional intervals", [*_conventional(content)], appendix=True)
    every = (coordinates(x.curve) for x in first.tests.values() if x.graded)
    shown = content.terms.coordinates
    tables = [_table(replace(x, title=x.title + first.where, shown=shown)) for x in every]
    yield Chapter("Coordinates", tables, appendix=True)


def _participants(content: StudyContent, provenance: Provenance) -> Iterator[Block]:
    yield from (Figure("flow", x) for x in stard_flows(content, content.featured[0], provenance))
    for cohort in content.cohorts:
        if cohort.description is not None:
            table = cohort.description.view().tables[0]
            title = f"Characteristics of the {content.terms.subjects}{cohort.where}"
            yield _table(replace(table, title=title))


def _discrimination(content: StudyContent) -> Iterator[Block]:
    if markers := content.of_kind("marker"):
        with suppress(InputError):  # the rows stay in an engine
            yield Figure("dots", plots.dots_figure(content, content.cohorts[0]))
    if len(markers) <= _COMPARED_IN_BODY:
        yield from _pairs(content)


def _pairs(content: StudyContent) -> Iterator[Block]:
    for cohort in content.cohorts:
        if cohort.roc and cohort.roc.comparison is not None:
            yield _table(paper_tables.comparison_table(content, cohort, cohort.roc.comparison))


def _at_cutoffs(content: StudyContent) -> Iterator[Block]:
    first, *others = content.cohorts
    if content.prespecified:
        yield Text("The cut-offs were stated to have been fixed in advance.", "Prespecified")
    if chosen := [test.name for test in content.tests if test.chosen and not first.frozen]:
        whose = "The model's cut-off was" if content.prespecified else "The cut-offs were"
        whose = "The cut-off was" if len(content.tests) == len(chosen) == 1 else whose
        judged = " The validation is free of that choice." * bool(others)
        where = first.where or f" in these {content.terms.subjects}"
        yield Text(f"{whose} chosen{where}, by Youden's index.{judged}", "Exploratory")
    if any(test.cutpoint for test in content.tests):
        yield _table(paper_tables.corrected_table(content))
    yield from (_table(paper_tables.cross_table(content, name)) for name in content.featured)
    for cohort in content.cohorts:
        if any(any(test.invalid) for test in cohort.tests.values()):
            yield _table(paper_tables.invalid_table(content, cohort))
        if cohort.of_calls is not None:
            yield _table(paper_tables.comparison_table(content, cohort, cohort.of_calls))


def _model(content: StudyContent) -> Iterator[Block]:
    if (model := content.combination) is None:
        return
    first = content.cohorts[0]
    yield Text(model.equation, "Equation")
    for table in model.view().tables if not first.frozen else ():
        yield _table(replace(table, title=table.title + first.where))
    for cohort in content.cohorts:
        if cohort.against:
            yield _table(paper_tables.model_table(content, cohort))


def _subgroups(content: StudyContent) -> Iterator[Block]:
    if content.by is None:
        return
    yield Text("Among several subgroups some will differ by chance.", "Exploratory")
    for cohort in content.cohorts:
        for name in content.featured:
            yield _table(paper_tables.subgroup_table(content, cohort, name))
    first = content.cohorts[0]
    for name in content.featured:
        yield Figure("subgroups", plots.subgroup_figure(content, first.tests[name], first.where))


def _details(content: StudyContent, provenance: Provenance) -> Iterator[Block]:
    for test in content.tests:
        yield _table(paper_tables.details_table(content, test.name))
        yield Figure("details", plots.details_figure(content, test))
        if test.name in content.featured[1:] and not test.graded:
            yield from (Figure("flow", x) for x in stard_flows(content, test.name, provenance))
        if content.by is not None and test.name not in content.featured:
            for cohort in content.cohorts:
                yield _table(paper_tables.subgroup_table(content, cohort, test.name))
    graded = [x.curve for x in content.tests if x.graded and x.curve._basis.has_both_classes]
    if graded and "average_precision" in content.terms.also:
        yield Figure("precision-recall", picture(*map(precision_recall, graded)))


def _conventional(content: StudyContent) -> Iterator[Block]:
    """One answer for a referee, and a table for each cohort."""
    each = [(x, beside_conventional(_main_results(content, x))) for x in content.cohorts]
    texts = next(([x for x in blocks if isinstance(x, Text)] for _, blocks in each if blocks), [])
    yield from texts[:1]
    for cohort, blocks in each:
        for table in (t for x in blocks if isinstance(x, Content) for t in x.view.tables):
            yield _table(replace(table, title=capitalized(table.title) + cohort.where))
    yield from texts[1:]


def _main_results(content: StudyContent, cohort: Cohort) -> Iterator[Result]:
    for test in cohort.tests.values():
        fitted = test.kind == "model" and not cohort.frozen
        yield from [content.combination] if fitted else [test.curve] * test.graded
        yield from [test.table] * (test.name in content.featured)
    yield from cohort.comparisons


def _table(table: Table) -> Content:
    return Content(View(title="", tables=[table]))
