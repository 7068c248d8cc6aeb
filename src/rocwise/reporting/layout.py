"""The chapters of a report: a summary, the rows, each section, and the text for the paper."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ..core import progress
from ..core.errors import listing, plural
from ..core.messages import shareable
from ..core.options import Options
from ..methods.findings import Findings, Provenance, Section
from ..methods.result import Result
from ..view.content import Method, View
from .bias_checks import CONCERN, checks
from .document import Block, Chapter, Document, Figure, Items, Text, contents
from .explorer import explorer
from .ingredients import Ingredients, reversed_scores
from .prose import for_the_paper
from .provenance import flows


def lay_out(results: Sequence[Result], title: str | None, command: str) -> Document:
    """The document of these results."""
    given = [Findings._of(result) for result in results]
    provenance = next((x.provenance for x in given if x.provenance.plan), Provenance())
    findings = [inner for each in given for inner in _reported(each)]
    made_of, views = Ingredients.of(findings), []
    body: list[Chapter] = []
    for done, each in enumerate(findings):
        progress.report_progress("Analysing", done, len(findings))
        views.append(view := each.view())
        chapters: dict[str, list[Block]] = {}
        for section in each.sections:
            chapters.setdefault(section.title or view.title, []).extend(
                _blocks(section, view.title)
            )
        body += [Chapter(*chapter) for chapter in chapters.items()]
    sections = [section for each in findings for section in each.sections]
    methods = {method.text: method for view in views for method in view.methods}
    if lower := listing(reversed_scores(findings), most=100):
        text = f"Lower values of {lower} were taken to indicate the condition."
        methods = {text: Method(text), **methods}
    bias = Chapter("Risk of bias", checks(made_of))
    notes = [*provenance.changes, *(note for view in views for note in view.notes)]
    account: list[Block] = [
        *flows(made_of.samples, provenance.data),
        *map(Text, shareable(provenance.notes)),
    ]
    seeds = {options.seed for options in made_of.each(Options)} - {0} or {0}
    paragraphs = [text for section in sections if (text := section.summary())]
    chapters_in_order = [
        _summary([text for x in sections for text in x.plain_words() if text], notes, bias),
        Chapter("Participants" if made_of.samples else "The file", account),
        *body,
        explorer(made_of),
        bias,
        for_the_paper([*methods.values()], paragraphs, seeds, command, given),
    ]
    only = views[0] if len(views) == 1 else View(title="Results")
    lead = only.lead if sections[0].title else ""  # or the first chapter opens with it
    return Document(title or only.title, lead, [x for x in chapters_in_order if x.blocks])


def _reported(findings: Findings) -> list[Findings]:
    return [inner for each in findings._reported for inner in _reported(each)] or [findings]


def _blocks(section: Section, heading: str) -> Iterator[Block]:
    text, tag = section.preface()
    if text:
        yield Text(text, tag)
    # The results that were asked for come before their figures, and a topic opens with its own.
    figures = [Figure(*figure) for figure in section.figures()]
    yield from figures if section.title else ()
    for content in contents(section.shown(report=True)):
        view = content.view
        if view.lead or view.facts or any(table.shown or table.key for table in view.tables):
            repeats = view.title == (section.title or heading)
            yield replace(content, view=replace(view, title="")) if repeats else content
    yield from () if section.title else figures


def _summary(findings: Sequence[str], notes: Sequence[str], bias: Chapter) -> Chapter:
    caveats = shareable(notes)
    if concerns := sum(isinstance(x, Text) and x.tag == CONCERN for x in bias.blocks):
        caveats.append(f"The checks under “{bias.title}” raise {plural(concerns, 'concern')}.")
    items = [Items("Bear in mind", caveats)] if caveats else []
    return Chapter("Summary", [*map(Text, findings), *items])
