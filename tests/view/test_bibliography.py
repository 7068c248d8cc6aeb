"""References are written once, in the bibliography, and cited wherever a sentence names them."""

import ast
import html
import re
from pathlib import Path

import docx

import rocwise as rw
from rocwise.view import bibliography
from tests.examples.collection import each_family, results

WORKS = {name: work for name, work in vars(bibliography).items() if name.isupper()}
NODES = [
    (path.name, node)
    for path in Path(rw.__file__).parent.rglob("*.py")
    if path.name != "bibliography.py"
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
]
# A year with a volume, a DOI, or an author's initials before a title.
REFERENCE = re.compile(r"\d{4};\d+[(:]|\b10\.\d{4,9}/|^[A-Z][\w'-]+ [A-Z]{1,3}[.,] [A-Z].*\d{4}")


def test_no_reference_is_written_outside_the_bibliography():
    texts = [(file, str(node.value)) for file, node in NODES if isinstance(node, ast.Constant)]
    assert [(file, text) for file, text in texts if REFERENCE.search(text)] == []
    assert [name for name, work in WORKS.items() if not REFERENCE.search(work)] == ["FDA_2007"]


def test_every_work_is_cited():
    assert set(WORKS) - {node.id for _, node in NODES if isinstance(node, ast.Name)} == set()


def test_works_are_sorted_and_named_by_author_and_year():
    assert list(WORKS) == sorted(WORKS)
    for name, work in WORKS.items():
        author, *_, year = name.split("_")
        assert work.upper().startswith(author) or author == "FDA"
        assert re.search(rf" {year}[;.]", work)


def test_dois_are_well_formed_and_distinct():
    with_doi = [work for work in WORKS.values() if re.search(r"doi\b|10\.\d{4}", work, re.I)]
    dois = [work.partition(". doi:")[2].lower() for work in with_doi]
    assert [doi for doi in dois if not re.fullmatch(r"10\.\d{4,9}/[!-~]*[a-z\d]", doi)] == []
    assert len(set(dois)) == len(dois) > 0


@each_family
def test_a_sentence_cites_the_authors_that_it_names(family):
    authors = {work.split()[0] for work in WORKS.values()}
    for result in results(family):
        for method in result.view().methods:
            assert set(method.sources) <= set(WORKS.values())
            # A comparison cites its test. The compared statistic's own result cites the statistic.
            text = re.sub(r"^Differences in .*? were", "", method.text)
            named = authors & set(re.findall(r"\w+", text))
            assert named <= set(re.findall(r"\w+", " ".join(method.sources))), method.text


def test_a_doi_with_angle_brackets_reaches_a_report_whole(tmp_path):
    report = rw.report(rw.cutpoint(rw.roc([0, 0, 1, 0, 1, 1], range(6))))
    report.save(tmp_path / "a.html")
    report.save(tmp_path / "a.docx")
    work = bibliography.YOUDEN_1950
    assert html.escape(work) in (tmp_path / "a.html").read_text(encoding="utf-8")
    assert any(x.text.endswith(work) for x in docx.Document(tmp_path / "a.docx").paragraphs)
