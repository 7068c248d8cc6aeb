"""The sections of a report: a study's as STARD and TRIPOD+AI ask, and any other's in turn."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace

from ..core import progress
from ..core.errors import InputError, listing, plural
from ..core.estimate import percent
from ..core.messages import shareable
from ..core.options import Options
from ..methods.comparison.result import Comparison
from ..methods.comparison.side_by_side import ResultSet
from ..methods.curve_sets.curve_set import CurveSet
from ..methods.curves.bands import band
from ..methods.result import Result
from ..methods.studies import Study
from ..methods.tables.wording import metrics_table
from ..view.content import Method, Table, View
from .bias_checks import CONCERN, checks
from .document import Block, Chapter, Content, Document, Figure, Items, Text, contents, tables
from .explorer import explorer
from .ingredients import Ingredients, reversed_scores
from .prose import for_the_paper, in_plain_words
from .provenance import Provenance, flows


def lay_out(results: Sequence[Result], title: str | None, provenance: Provenance) -> Document:
    """The document of these results."""
    made_of, views = Ingredients.of(results), []
    findings: list[str] = []
    paragraphs: list[str] = []
    methods: list[Method] = []
    body: list[Chapter] = []
    for done, result in enumerate(results):
        progress.report_progress("Analysing", done, len(results))
        views.append(view := result.view())
        methods += view.methods
        if isinstance(result, Study):
            findings += in_plain_words(result)
            paragraphs += _results_of(result)
            methods += _methods_of(result)
            body += _sections_of(result)
        else:
            findings.append(view.summary)
            paragraphs.append(view.summary)
            blocks: list[Block] = [*contents(replace(view, title="")), *_figures(result)]
            body.append(Chapter(view.title, blocks))
    if made_of.curves and not made_of.has(Study):
        body.append(explorer(made_of.curves, {}))
    if lower := listing(reversed_scores(results), most=100):
        methods.insert(0, Method(f"Lower values of {lower} were taken to indicate the condition."))
    bias = Chapter("Risk of bias", checks(made_of))
    account: list[Block] = [*flows(made_of.samples, provenance)]
    account += map(Text, shareable(provenance.data.notes if provenance.data is not None else ()))
    seeds = {options.seed for options in made_of.each(Options)} - {0} or {0}
    sections = [
        _summary(findings, views, bias),
        Chapter("Participants" if made_of.samples else "The file", account),
        *body,
        bias,
        for_the_paper(list({m.text: m for m in methods}.values()), paragraphs, provenance, seeds),
    ]
    only = views[0] if len(views) == 1 else View(title="Results")
    lead = only.lead if made_of.has(Study) else ""
    return Document(title or only.title, lead, [section for section in sections if section.blocks])


def _summary(findings: Sequence[str], views: Sequence[View], bias: Chapter) -> Chapter:
    notes = list(dict.fromkeys(note for view in views for note in view.notes))
    if concerns := sum(isinstance(x, Text) and x.tag == CONCERN for x in bias.blocks):
        notes.append(f"The checks under “{bias.title}” raise {plural(concerns, 'concern')}.")
    caveats = [Items("Bear in mind", notes)] if notes else []
    return Chapter("Summary", [*map(Text, findings), *caveats])


def _figures(result: Result) -> Iterator[Figure]:
    """Every chart of a result that its data allow, but for those that others contain."""
    charts, made = result.charts(), {}
    for kind in (kind for kind in charts if kind != "both"):
        with suppress(InputError):
            made[kind] = Figure(kind, charts[kind]())
    return (figure for kind, figure in made.items() if kind != "curve" or "band" not in made)


def _overlaid(results: Mapping[str, Result], kind: str, name: str) -> Figure:
    return Figure(name, ResultSet("", results).charts()[kind]())


def _sections_of(study: Study) -> Iterator[Chapter]:
    roc = study.roc
    yield Chapter(
        "Scores by class", [Figure("scores", c.charts()["scores"]()) for c in roc.curves.values()]
    )
    overall = CurveSet(roc.curves, roc.comparison).view()
    if isinstance(roc.comparison, Comparison) and not roc.comparison._contrast.notes:
        # On the same rows, its table of AUCs would repeat the one above it.
        overall = replace(overall, parts={"comparison": replace(roc.comparison.view(), tables=())})
    bands = _overlaid(roc.curves, "band", "roc")
    yield Chapter("Discrimination", [bands, *contents(replace(overall, title="", lead=""))])
    if study.decisions is not None:
        figures = [
            Figure("calibration", x.charts()["curve"]()) for x in study.calibrations.values()
        ]
        yield Chapter(
            "Calibration", [*figures, *(Content(x.view()) for x in study.calibrations.values())]
        )
        benefit = Figure("decision-curve", study.decisions.charts()["net_benefit"]())
        yield Chapter(
            "Clinical utility", [benefit, Content(replace(study.decisions.view(), title=""))]
        )
    yield Chapter("At the cut-off", list(_cutoffs(study)))
    yield Chapter("Predictive values", list(_predictive_values(study)))
    by_name = {table.name: table for table in study.tables.values()}
    yield explorer(list(roc.curves.values()), by_name, study.prevalence)
    yield Chapter("Precision and recall", list(_precision(study)))
    if study.subgroups:
        yield Chapter("Subgroups", list(_subgroups(study)))


def _cutoffs(study: Study) -> Iterator[Block]:
    if study.cutpoints:
        yield Text(
            "No cut-off was fixed in advance, so each was chosen on these rows, by Youden's index. "
            "The corrected rates allow for that. The other figures are apparent, and flatter it.",
            "Exploratory",
        )
    elif study.prespecified:
        yield Text("The cut-off was stated to have been fixed in advance.", "Prespecified")
    for name, table in study.tables.items():
        if name in study.cutpoints:
            chosen = study.cutpoints[name].view()
            yield Content(replace(chosen, tables=chosen.tables[:1]))
        yield Content(table.view())


def _predictive_values(study: Study) -> Iterator[Block]:
    yield Text(
        "How often a result is right depends on how common the condition is, so the sample's "
        "predictive values hold only where the prevalence is the sample's."
    )
    for name, table in study.tables.items():
        yield Figure(
            "predictive-values", study.predictive.get(name, table).charts()["predictive"]()
        )
    for table in study.predictive.values():
        title = f"{table.label}, at a prevalence of {percent(table.prevalence.value)}"
        yield tables(metrics_table(table, ["ppv", "npv"], title))


def _precision(study: Study) -> Iterator[Block]:
    yield _overlaid(study.precision_recall, "curve", "precision-recall")
    labels = {"score": "Score", "mean": "Average precision", "area": "Interpolated area"}
    rows = [(name, x.average_precision, x.area) for name, x in study.precision_recall.items()]
    yield tables(Table.of_rows(None, "", labels, rows))


def _subgroups(study: Study) -> Iterator[Block]:
    yield Text("Among several subgroups some will differ by chance. Read these as exploratory.")
    for name in study.subgroups:
        yield Figure("subgroups", study._subgroup_forest(name))
        yield tables(study._subgroup_table(name))
    yield tables(*study.roc.view().tables[2:])


def _methods_of(study: Study) -> Iterator[Method]:
    if study.prespecified:
        yield Method("Cut-offs were prespecified.")
    yield from band(next(iter(study.roc.curves.values()))).view().methods
    if study.subgroups:
        yield Method("Subgroups were analysed at the cut-off of the whole sample.")


def _results_of(study: Study) -> Iterator[str]:
    curves = study.roc.curves
    lost = listing(f"{c.n_dropped:,} for {name}" for name, c in curves.items() if c.n_dropped)
    yield study.roc.view().summary + (f" The rows left out numbered {lost}." if lost else "")
    cutoffs: Mapping[str, Result] = {**study.tables, **study.cutpoints}
    stated = [
        f"At a prevalence of {percent(x.prevalence.value)}, {x.label} had a positive predictive "
        f"value of {x.ppv} and a negative predictive value of {x.npv}."
        for x in study.predictive.values()
    ]
    yield " ".join([*(x.view().summary for x in cutoffs.values()), *stated])
    yield " ".join(x.view().summary for x in study.precision_recall.values())
    if study.decisions is not None:
        yield " ".join(x.view().summary for x in (*study.calibrations.values(), study.decisions))
