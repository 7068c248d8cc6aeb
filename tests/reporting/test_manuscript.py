"""A study's report, read as its paper."""

import re

import numpy as np
import openpyxl
import pytest
from scipy import stats

import rocwise as rw
from rocwise.render.text import table_texts
from rocwise.reporting.document import Content, Figure, Items, Text
from tests.methods.studies.liver import MARKERS, patients

DATA = patients()
KNOWN = DATA.dropna(subset="group")
ILL = KNOWN.group == "HCV"
TRUTH = {"truth": "group", "positive": "HCV"}
ALL = TRUTH | {"score": [*MARKERS], "lower": "albumin", "resamples": 40}
WORDS = {"subjects": "patients", "condition": "hepatitis C", "reference": "biopsy"}
WORDS |= {"label": ["ast=AST", "albumin=Albumin"], "unit": ["ast=U/L", "age=years"]}
WHOLE = ALL | WORDS | {"combine": True, "cohort": "site", "derivation": "Leeds", "describe": "age"}


def document(data=DATA, **options):
    return rw.report(rw.analyse("report", data, **options)).document


def blocks(document, kind, chapter=None):
    chapters = (x for x in document.sections if chapter in (None, x.title))
    return [block for x in chapters for block in x.blocks if isinstance(block, kind)]


def tables(document, chapter=None):
    return [x for block in blocks(document, Content, chapter) for x in block.view.tables if x.shown]


def printed(table):
    """Each row's texts by its first, and then by their headings."""
    headings, rows, _ = table_texts(table)
    return {row[0]: dict(zip(headings, row, strict=True)) for row in rows}


def prose(document):
    """All that it says in words, but for the command and the plan."""
    parts = [x.text for x in blocks(document, Text) if x.tag != "Command"]
    parts += [x.picture.caption for x in document.figures()]
    parts += [x for each in blocks(document, Items) if not each.numbered for x in each.items]
    parts += [block.view.lead for block in blocks(document, Content)]
    parts += [f"{x.title} {x.note} {table_texts(x)[:2]}" for x in tables(document)]
    return " ".join([document.title, *parts])


def concerns(document):
    return [x.text for x in blocks(document, Text, "Risk of bias") if x.tag == "Concern"]


def wilson(part, whole, scale=100, places=1):
    limits = stats.binomtest(int(part), int(whole)).proportion_ci(method="wilson")
    value, low, high = (f"{scale * x:.{places}f}" for x in (part / whole, *limits))
    return f"{value} ({low}–{high})"


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    file = tmp_path_factory.mktemp("paper") / "study.csv"
    DATA.to_csv(file, index=False)
    return document(file, **WHOLE, where="age >= 18")


def test_it_opens_with_the_table_and_the_curves_and_ends_with_an_appendix(whole):
    first, second = whole.sections[:2]
    assert [block.kind for block in first.blocks[:3]] == ["text", "content", "figure"]
    assert (second.blocks[0].name, tables(whole, second.title)[0].title) == (
        "flow",
        "Characteristics of the patients in the derivation cohort (Leeds)",
    )
    in_appendix = [chapter.appendix for chapter in whole.sections]
    assert in_appendix == sorted(in_appendix)
    assert {x.title: x.appendix for x in whole.sections}["Each marker"]


@pytest.mark.parametrize(
    ("options", "scale", "places", "sign"),
    [({}, 100, 1, ", %"), ({"decimals": 0}, 100, 0, ", %"), ({"fractions": True}, 1, 3, "")],
)
def test_the_table_of_markers_has_every_figure_in_the_form_asked_for(options, scale, places, sign):
    found = document(**TRUTH, score="ast", threshold=35, unit="ast=U/L", **options)
    called = KNOWN.ast >= 35
    tp, fn, fp, tn = (np.sum((y == ILL) & (x == called)) for y in (1, 0) for x in (1, 0))
    row = printed(tables(found)[0])["ast"]
    assert (row["n"], row["Cut-off"]) == (f"{len(KNOWN)}", "≥ 35 U/L")
    for name, part, rest in (("Sensitivity", tp, fn), ("Specificity", tn, fp)):
        expected = f"{part}/{part + rest}; {wilson(part, part + rest, scale, places)}"
        assert row[f"{name}{sign} (95% CI)"] == expected
    assert row[f"PPV{sign} (95% CI)"] == wilson(tp, tp + fp, scale, places)
    assert row[f"NPV{sign} (95% CI)"] == wilson(tn, tn + fn, scale, places)
    assert row["LR+ (95% CI)"].startswith(f"{tp / (tp + fn) / (fp / (fp + tn)):.2f} (")
    assert row["LR− (95% CI)"].startswith(f"{fn / (tp + fn) / (tn / (fp + tn)):.2f} (")
    auc = stats.mannwhitneyu(KNOWN.ast[ILL], KNOWN.ast[~ILL]).statistic / ILL.sum() / (~ILL).sum()
    assert row["AUC (95% CI)"].startswith(f"{auc:.{places + 2 * (scale > 1)}f} (")


def test_a_rate_is_not_rounded_to_all():
    found = document(
        {"y": [1, 1, 0, 0], "s": [1, 0, 1, 0], "n": [9999, 1, 5, 5]},
        truth="y",
        score="s",
        counts="n",
    )
    assert printed(tables(found)[0])["s"]["Sensitivity, % (95% CI)"].startswith(
        "9,999/10,000; 99.99"
    )


def test_the_summary_leads_with_what_was_observed_and_has_the_correction_beside_it():
    study = rw.analyse("report", DATA, **TRUTH, score="ast", resamples=40)
    best, text = study.cutpoints["ast"], blocks(rw.report(study).document, Text)[0].text
    tp = np.sum(KNOWN.ast[ILL] >= best.threshold.value)
    corrected = f"{best.corrected.sensitivity.value:.1%} corrected"
    assert re.search(
        rf"sensitivity of {tp}/{ILL.sum()} \({tp / ILL.sum():.1%}; [^)]*{corrected}", text
    )


def test_a_printed_cut_off_is_short_and_gives_the_counts_of_every_cohort(whole):
    adults = KNOWN[KNOWN.age >= 18]
    for site, table in zip(("Leeds", "York"), tables(whole, "Summary"), strict=True):
        row, cases = (
            printed(table)["ratio"],
            adults[(adults.site == site) & (adults.group == "HCV")],
        )
        tp = np.sum(cases.ratio >= float(row["Cut-off"][2:]))
        assert row["Sensitivity, % (95% CI)"].startswith(f"{tp}/{len(cases)};")
        assert len(row["Cut-off"]) < 9


def test_the_flow_accounts_for_everyone_in_the_file(whole):
    def leaves(step):
        below = sum(x.count for x in step.next) + sum(count for count, _ in step.excluded)
        assert below == step.count or not step.next
        return [leaf for x in step.next for leaf in leaves(x)] or [(step.label, step.count)]

    first = blocks(whole, Figure, "Participants")[0].picture.marks[0].first
    assert (first.count, first.excluded) == (len(DATA), [(np.sum(DATA.age < 18), "age < 18")])
    assert "Albumin is missing" in [why for _, why in first.next[0].excluded]
    complete = DATA[DATA.age >= 18].dropna(subset=["group", "site", *MARKERS])
    cases = [count for label, count in leaves(first) if label == "Hepatitis C"]
    assert (len(cases), sum(cases)) == (4, np.sum(complete.group == "HCV"))


def test_it_speaks_the_users_words_and_none_of_ours(whole):
    text = re.sub(r"(Brier|Wilson|'s|pointwise) score|score intervals", "", prose(whole))
    assert re.findall(r".{30}\b(?:rows?|scores?|truth|ast|participants)\b.{9}", text) == []
    assert all(x in text for x in ("patients", "had hepatitis C by biopsy", "U/L", "age (years)"))
    assert "Lower values of Albumin were taken to indicate hepatitis C" in text


def test_a_plan_keeps_the_words(cli, tmp_path):
    DATA.to_csv(file := tmp_path / "a.csv", index=False)
    words = ["--subjects", "dogs", "--label", "ast=A=1", "--unit", "ast=U/L", "--fractions"]
    start = "report", file, "--truth", "group", "--positive", "HCV", "--score", "ast"
    first = cli(*start, "--threshold", 35, *words, "--save-plan", tmp_path / "a.toml")
    assert "dogs" in first.out
    assert re.search(r"A=1 .* ≥ 35 U/L +\d+/\d+; 0\.\d{3}", first.out)
    assert cli("run", tmp_path / "a.toml").out == first.out
    assert "--unit 'ast=U/L'" in cli(*start, "--unit", "U/L", "--json").err


def test_rare_metrics_appear_only_on_request(whole):
    rare = ("F0.5", "Jaccard", "No-information", "Average precision")
    assert [x for x in rare if x.lower() in prose(whole).lower()] == []
    asked = document(**TRUTH, score="ast", threshold=35, also="all")
    assert all(x in prose(asked) for x in rare)
    one = prose(document(**TRUTH, score="ast", threshold=35, also="jaccard"))
    assert [x for x in rare if x in one] == ["Jaccard"]


def test_weighted_figures_say_so_and_follow_the_observed_counts():
    found = document(**TRUTH, score="ast", threshold=35, weights="weight")
    called, table = KNOWN.ast[ILL] >= 35, tables(found)[0]
    counts, rate = f"{called.sum()}/{ILL.sum()}", np.average(called, weights=KNOWN.weight[ILL])
    assert table.title.startswith("Weighted")
    assert printed(table)["ast"]["Sensitivity, % (95% CI)"].startswith(
        f"{counts}; {100 * rate:.1f}"
    )
    assert f"{counts} ({rate:.1%} weighted;" in blocks(found, Text)[0].text
    assert printed(tables(found, "At the cut-off")[0])["Positive"]["HCV"] == f"{called.sum()}"


def test_the_coordinates_are_in_the_workbook_and_elsewhere_on_request(tmp_path):
    options = TRUTH | {"score": "albumin", "lower": "albumin", "threshold": 40}
    study = rw.analyse("report", DATA, **options)
    rows = KNOWN.dropna(subset="albumin")
    cases, controls = (rows.albumin[rows.group == x] for x in ("HCV", "Donor"))
    frame = study.to_pandas("coordinates")
    assert sorted(frame.threshold) == sorted(set(rows.albumin))
    for each in frame.itertuples():
        tpr, fpr = np.mean(cases <= each.threshold), np.mean(controls <= each.threshold)
        assert (each.sensitivity, each.specificity) == pytest.approx((tpr, 1 - fpr))
        assert each.lr_positive == pytest.approx(tpr / fpr if fpr else np.inf)
    rw.report(study).save(tmp_path / "a.xlsx")
    (sheet,) = [x for x in openpyxl.load_workbook(tmp_path / "a.xlsx") if "Coordinates" in x.title]
    assert [x[0] for x in sheet.values if isinstance(x[0], int | float)] == list(frame.threshold)
    assert tables(rw.report(study).document, "Coordinates") == []
    assert len(tables(document(**options, coordinates=True), "Coordinates")) == 1
    many = document(patients(600), **TRUTH, score="ratio", threshold=1, coordinates=True)
    shown, every = (x.view.tables[0] for x in blocks(many, Content, "Coordinates"))
    assert (table_texts(shown, 250)[2], len(list(every.rows()))) == ("", 599)
    assert [x.fields[0].values[0] for x in (shown, every)] == [min(every.fields[0].values)] * 2


@pytest.mark.parametrize(
    ("name", "values", "flagged"),
    [
        *((name, np.arange(240) // 2, True) for name in ("Patient ID", "id", "subjID", "MRN")),
        ("Patient no.", np.arange(240) // 20, True),
        ("record_id", np.r_[0, np.arange(239)], True),
        ("Patient ID", np.arange(240), False),
        *((name, np.arange(240) // 2, False) for name in ("Uric acid", "Lipid", "PT")),
        ("Site ID", np.arange(240) // 20, False),
    ],
)
def test_repeated_identifiers_are_a_concern(name, values, flagged):
    data = DATA.assign(**{name: [f"zq{x}" for x in values]})
    study = rw.analyse("report", data, **TRUTH, score="ast", threshold=35)
    found = rw.report(study).document
    assert any(x.startswith("Repeated identifiers") for x in concerns(found)) == flagged
    assert "zq" not in repr(found) + str(study)
    if flagged:
        (note,) = [x for x in study.notes if x.code == "repeated-ids"]
        remedy = {x.name: x.value for x in note.settings}
        assert remedy == {"cluster": name}
        clustered = document(data, **TRUTH, score="ast", threshold=35, **remedy)
        assert not any("identifiers" in x for x in concerns(clustered))


def test_too_few_events_for_the_model_are_a_concern():
    def flagged(data):
        found = concerns(document(data, **ALL, combine=True))
        assert any("not validated" in x for x in found)
        return any(x.startswith("Too few events for the model") for x in found)

    assert (flagged(DATA[:60]), flagged(DATA)) == (True, False)


def test_only_the_questions_that_fit_are_asked(whole):
    def questions(document):
        return " ".join(blocks(document, Items, "Risk of bias")[0].items)

    rapid = questions(document(**TRUTH, predicted="rapid", indeterminate="Invalid"))
    assert re.findall("nested|fitted|marker|cut-off", rapid) == []
    assert re.findall("nested|cut-off|probability", questions(whole)) == []
    risks = DATA.assign(old=DATA.ratio / 99, new=DATA.ast / 999, patient=DATA.index)
    models = questions(document(risks, **TRUTH, score=["old", "new"], threshold=[0.1, 0.1]))
    assert re.findall("nested|really fixed|more than once", models) == ["nested", "really fixed"]


def test_invalid_results_reach_the_flow_the_tables_and_the_methods():
    found = document(**TRUTH, predicted=["rapid", "other"], indeterminate="Invalid")
    invalid = np.sum((KNOWN.other == "Invalid") & ILL)
    assert printed(tables(found, "Results of the test")[1])["Invalid"]["HCV"] == f"{invalid}"
    flows = [x.picture.marks[0].first.next for x in found.figures() if x.name == "flow"]
    assert (flows[1][2].label, flows[1][2].next[0].count) == ("other invalid", invalid)
    assert "Invalid results were reported" in prose(found)
    assert any("were invalid" in x for x in concerns(found))


def test_the_conventional_intervals_stand_beside_the_main_ones(whole):
    assert len(tables(whole, "Conventional intervals")) == 2
    curve = rw.roc("group", "ast", data=KNOWN, positive="HCV")
    (table,) = tables(rw.report(curve).document, "Conventional intervals")
    delong = rw.roc("group", "ast", data=KNOWN, positive="HCV", interval="delong").auc
    assert next(table.rows())[2:4] == (curve.auc, delong)


def unverified(step):
    """By each result's box, those who leave after it. The diagram must add up."""
    below = sum(x.count for x in step.next) + sum(count for count, _ in step.excluded)
    assert below == step.count or not step.next
    if step.exclusion == "No reference standard":
        return [sum(count for count, _ in step.excluded)]
    return [count for x in step.next for count in unverified(x)]


@pytest.mark.parametrize("counts", [None, "n"])
@pytest.mark.parametrize("test", ["marker", "qualitative", "model"])
def test_those_without_a_reference_standard_leave_the_flow_after_their_result(test, counts):
    data = DATA.assign(group=DATA.group.mask(DATA.index % 4 == 3))
    data["n"] = DATA.index % 3 if counts else 1
    options = {
        "marker": {"score": "albumin", "lower": "albumin", "threshold": 40, "label": "albumin=A"},
        "qualitative": {"predicted": "rapid", "indeterminate": "Invalid"},
        "model": ALL | {"combine": True, "predicted": "rapid", "indeterminate": "Invalid"},
    }[test]
    split = {"cohort": "site", "derivation": "Leeds"} if test != "qualitative" else {}
    study = rw.analyse("report", data, **TRUTH | options, **split, counts=counts)
    rows = data[data.group.isna()]
    if test == "qualitative":
        expected = [rows.n[rows.rapid == x].sum() for x in ("Positive", "Negative", "Invalid")]
    else:
        rows = rows.dropna(subset="albumin")
        called = rows.albumin <= 40
        if test == "model":
            rows = rows[rows.rapid != "Invalid"]
            risks = study.combination.predict(rows.assign(rapid=1.0 * (rows.rapid == "Positive")))
            called = risks >= study.tables["Combined"].threshold
        sites = (rows.site == x for x in ("Leeds", "York"))
        expected = [rows.n[site & (called == x)].sum() for site in sites for x in (True, False)]
    first = blocks(rw.report(study).document, Figure, "Participants")[0].picture.marks[0].first
    assert (first.count, unverified(first)) == (data.n.sum(), expected)
    assert min(expected) > 0


def test_another_column_of_the_tests_name_is_not_taken_for_its_results():
    curve = rw.roc("group", "ast", data=DATA, positive="HCV", missing="drop", name="ratio")
    first = rw.study(curve, threshold=35, data=DATA).charts()["flow"]().marks[0].first
    assert (first.excluded, unverified(first)) == ([(1, "group is missing")], [0, 0])


def test_no_dot_plot_stands_alone():
    data = DATA.assign(**{f"m{k}": DATA.ast + k for k in range(7)})
    found = document(data, **TRUTH, score=[f"m{k}" for k in range(7)], threshold=[35] * 7)
    panels = [x.picture for x in found.figures() if x.name == "dots"]
    assert [(len(x.charts), x.columns) for x in panels] == [(4, 2), (3, 3)]


def test_of_three_cohorts_two_are_drawn_first_and_each_table_names_its_own(tmp_path):
    split = {"combine": True, "cohort": "site", "derivation": "0"}
    report = rw.report(rw.analyse("report", DATA.assign(site=DATA.index % 3), **ALL, **split))
    first, last = (x.picture for x in blocks(report.document, Figure, "Summary"))
    assert (len(first.charts), last.title) == (2, "Validation cohort (2)")
    assert ("not corrected" in first.caption, "not corrected" in last.caption) == (True, False)
    report.save(tmp_path / "a.md")
    titles = re.findall(r"\*\*Table \w+\. (.*)", (tmp_path / "a.md").read_text("utf-8"))
    assert len(set(titles)) == len(titles) > 15


def test_the_results_tell_who_was_not_eligible_and_on_how_many_the_model_rests(whole):
    complete = DATA[(DATA.age >= 18) & (DATA.site == "Leeds")].dropna(subset=["group", *MARKERS])
    assert f"Of 240 patients assessed, {np.sum(DATA.age < 18)} were not eligible" in prose(whole)
    assert f"in the {len(complete)} with every result" in blocks(whole, Text)[0].text
    found = document(**TRUTH, score="ast", threshold=35, where="ast < 99", label="ast=AST")
    assert re.search("not eligible: AST [≥>]", prose(found))


def test_a_label_is_refused_with_the_columns_that_can_have_one():
    with pytest.raises(rw.InputError, match="one of the columns 'ast', then"):
        document(**TRUTH, score="ast", label="group=Diagnosis")


def test_a_marker_with_limits_and_small_values_is_combined_in_its_own_unit(tmp_path):
    data = DATA.assign(ast=(DATA.ast / 1000).astype(object).mask(DATA.ast < 18, "<0.018"))
    data.to_csv(file := tmp_path / "a.csv", index=False)
    found = document(file, **ALL, combine=True, unit="ast=U/mL", weights="weight")
    assert printed(tables(found, "Combined model")[0])["ast"][""] == "per 0.01 U/mL"
    assert "entered as fixed values: ast <0.018 as 0.009" in prose(found)


def test_validation_does_not_excuse_a_test_that_it_does_not_show():
    assert "Mann-Whitney test is undefined" not in prose(document(**WHOLE, weights="weight"))
