"""Numbered tables that fit their page, in Word, Markdown and LaTeX."""

import os
import re
import shutil
import subprocess
from dataclasses import replace
from html import unescape

import docx
import openpyxl
import pytest
from docx.enum.section import WD_ORIENT
from markdown_it import MarkdownIt

import rocwise as rw
from rocwise.core.estimate import Estimate
from rocwise.render.markup import latex_text, markdown_table, tables_of
from rocwise.reporting.building import writer
from rocwise.reporting.document import Chapter, Content, Document, Figure
from rocwise.view.content import Fact, Rounded, Table, View

CURVE = rw.roc([0, 0, 1, 0, 1, 1], range(6), name="a_b")
HOSTILE = [
    r"a|b \| *c* _d_ `e` ~~f~~ [g](h) ![i](j) <b>k</b> &amp; <!-- \ $x^2$ # {y} 5% <0.001",
    r"[1] \input{x} \\ ^^41 -- '' ,, !` γ-GT Δ ≥ 10⁹ µg/L é",
]
RATES = ["Sensitivity, % (95% CI)", "Specificity, % (95% CI)", "PPV, % (95% CI)", "NPV, % (95% CI)"]
HEADINGS = ["Marker", "n", "AUC (95% CI)", "Cut-off", *RATES, "LR+ (95% CI)", "LR− (95% CI)"]
MARKER = ["Cholinesterase (kU/L)", "75/514", "0.938 (0.913–0.955)", "≥ 40.25"]
MARKER += ["67/75; 89.3 (80.3–94.5)", "485/514; 94.4 (92.0–96.0)", "69.8 (60.0–78.1)"]
MARKER += ["98.4 (96.8–99.2)", "15.8 (11.0–22.7)", "0.11 (0.06–0.22)"]


def table(title, headings, rows, **more):
    labels = {str(place): heading for place, heading in enumerate(headings)}
    return replace(Table.of_rows(None, title, labels, rows), **more)


def content(*tables):
    return Content(View(title="", tables=tables))


def written(path, *chapters):
    writer(path)(Document("Title", "", chapters), path)
    return path


def program(name):
    if shutil.which(name) is None:
        pytest.skip(f"no {name} on PATH")
    return name


CLASSES = [f"Class{number}" for number in range(30)]
WIDE = [
    Chapter("Summary", [content(table("Markers", HEADINGS, [MARKER] * 7, note="A footnote."))]),
    Chapter("Wide", [content(table("Long", HEADINGS + RATES, [MARKER + MARKER[4:8]] * 30))]),
    Chapter("Huge", [content(table("Classes", ["Of", *CLASSES], [["All", *range(30)]]))], True),
]


@pytest.mark.parametrize("ending", ["html", "docx", "xlsx", "md"])
def test_every_format_numbers_the_same_tables_and_the_appendix_apart(tmp_path, ending):
    one, hidden = table("One", ["a"], [[1]], note="Footnote"), table("Hid", ["a"], [], shown=False)
    facts = Content(View(title="Facts", facts=[Fact("auc", "AUC", CURVE.auc)]))
    figures = [Figure("roc", CURVE.charts()["curve"]()) for _ in range(2)]
    path = written(
        tmp_path / f"a.{ending}",
        Chapter("First", [content(one, hidden), figures[0], facts]),
        Chapter("Coordinates", [content(hidden)]),
        Chapter("Details", [content(replace(one, title="")), figures[1]], appendix=True),
    )
    if ending == "docx":
        text = "\n".join(x.text for x in docx.Document(path).paragraphs)
    elif ending == "xlsx":
        text = str([list(sheet.values) for sheet in openpyxl.load_workbook(path)])
    else:
        text = re.sub("</?strong>", "", path.read_text("utf-8"))
    assert re.findall(r"Table (A?\d)\. (\w+)", text) == [
        ("1", "One"),
        ("2", "Facts"),
        ("A1", "Details"),
    ]
    assert re.findall(r"Figure (A?\d)\. ROC", text) == ["1", "A1"] * (ending in ("html", "docx"))
    assert text.count("Footnote") == 2
    assert ("Hid" in text) == ("Coordinates" in text) == (ending == "xlsx")


def test_the_workbook_keeps_the_observed_counts_beside_a_rate(tmp_path):
    rate = Rounded(Estimate(89.33, 80.3, 94.5), 1, "67/75")
    path = written(tmp_path / "a.xlsx", Chapter("x", [content(table("T", ["Rate"], [[rate]]))]))
    assert [*openpyxl.load_workbook(path).active.values][-1] == (89.33, 80.3, 94.5, "67/75")


def test_word_repeats_headers_and_turns_the_page_only_where_it_must(tmp_path):
    file = docx.Document(written(tmp_path / "a.docx", *WIDE))
    assert [x.orientation for x in file.sections] == [WD_ORIENT.PORTRAIT, WD_ORIENT.LANDSCAPE]
    markers, long, *parts = file.tables
    for each, page in zip((markers, long), file.sections, strict=True):
        room = page.page_width - page.left_margin - page.right_margin
        assert 0.98 < sum(column.width for column in each.columns) / room <= 1
        repeated = [bool(row._tr.xpath("w:trPr/w:tblHeader")) for row in each.rows]
        assert repeated == [True] + [False] * (len(repeated) - 1)
    assert [cell.text.replace("\n", " ") for cell in markers.rows[1].cells] == MARKER
    assert [cell.text for part in parts for cell in part.rows[0].cells[1:]] == CLASSES
    assert {part.cell(1, 0).text for part in parts} == {"All"}


def test_libreoffice_breaks_no_word(tmp_path):
    path = written(tmp_path / "a.docx", *WIDE)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [program("soffice"), profile, "--headless", "--convert-to", "pdf", path.name]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True, timeout=300)
    text = subprocess.check_output([program("pdftotext"), "-raw", tmp_path / "a.pdf", "-"]).decode()
    pages = text.partition("Appendix")[0].split("\f")
    known = " ".join(
        [*HEADINGS, *MARKER, "Title Summary Table 1. Markers A footnote. Wide 2. Long"]
    )
    for number, page in enumerate(pages, 1):
        assert set(re.split(r"[\s–]+", page)) <= {*re.split("[ –]", known), str(number), ""}
        assert ("Cut-off" in page) == ("Cholinesterase" in page)
    assert text.count("Cholinesterase") == 37
    assert text.count("Cut-off") > 2


def test_markdown_shows_users_text_as_it_is():
    text = markdown_table(table(HOSTILE[0], HOSTILE, [HOSTILE, ["  x", "a\nb"]], note=HOSTILE[0]))
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    found = [unescape(x) for x in re.findall(r"<(?:th|td|strong|em)>([^<]*)</", html)]
    assert found == [HOSTILE[0], *HOSTILE, *HOSTILE, "\u2002\u2002x", r"a\nb", HOSTILE[0]]


def test_latex_escapes_every_special_character():
    assert latex_text(r"\a{b} 5% #$&_~^") == (
        r"\textbackslash{}a\{b\} 5\% \#\$\&\_\textasciitilde{}\textasciicircum{}"
    )
    assert latex_text("γ-GT ≥ -1 (Λ)") == r"$\gamma$-GT $\geq$ $-$1 ($\Lambda$)"


def test_latex_compiles_and_no_cell_overflows(tmp_path):
    rows = [[text, "1"] for text in HOSTILE]
    hostile = Chapter("x", [content(table(HOSTILE[1], ["a", "b"], rows, note=HOSTILE[0]))])
    written(tmp_path / "a.tex", hostile, *WIDE)
    command = [program("pdflatex"), "-interaction=nonstopmode", "-no-shell-escape", "a.tex"]
    own = os.environ | {"TEXMFVAR": str(tmp_path)}
    run = subprocess.run(command, cwd=tmp_path, env=own, capture_output=True, timeout=300)
    log = run.stdout.decode(errors="replace")
    assert (run.returncode, "Overfull" in log) == (0, False), log


def test_a_result_and_the_command_export_what_is_printed(cli, tmp_path):
    auc = "{} ({} to {})".format(*CURVE.auc._texts())
    assert re.search(rf"\| AUC +\| {re.escape(auc)}", CURVE.to_markdown())
    assert CURVE.to_markdown().startswith(r"**ROC curve of a\_b**")
    assert f"AUC & {auc} &" in CURVE.to_latex()
    assert CURVE.to_markdown("points").count("\n|") == 2 + len(CURVE.fpr)
    cells = ("--tp", 30, "--fn", 4, "--fp", 6, "--tn", 60)
    assert cli("table", *cells, "-o", tmp_path / "a.md", "-o", tmp_path / "a.tex").code == 0
    for name in ("a.md", "a.tex"):
        assert re.search(r"Sensitivity +[|&] 0\.882 \(", (tmp_path / name).read_text("utf-8"))


def test_an_estimate_at_another_level_than_its_heading_says_its_own():
    facts = [Fact("a", "A", Estimate(0.5, 0.4, 0.6, level=x)) for x in (0.95, 0.9)]
    text = markdown_table(tables_of(View(title="", facts=facts))[0])
    assert re.findall(r"\d+% CI", text) == ["95% CI", "90% CI"]
