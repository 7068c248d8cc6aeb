"""What Word, the workbook and the figures' files share with the page."""

import gc
import re

import docx
import numpy as np
import openpyxl
import pytest

import rocwise as rw

CURVE = rw.roc([0, 0, 1, 0, 1, 1], range(6))


def test_references_carry_their_numbers_as_text(tmp_path):
    report = rw.report(CURVE, rw.at_threshold(CURVE, 2))
    sources = next(x.items for x in report.document.sections[-1].blocks if x.kind == "items")
    expected = [f"{place + 1}. {source}" for place, source in enumerate(sources)]
    report.save(tmp_path / "a.docx")
    report.save(tmp_path / "a.xlsx")
    listed = [
        x for x in docx.Document(tmp_path / "a.docx").paragraphs if re.match(r"\d\. ", x.text)
    ]
    assert [x.text for x in listed] == expected
    assert not any("numPr" in x.style.element.xml for x in listed)
    cells = [row[0] for row in openpyxl.load_workbook(tmp_path / "a.xlsx").worksheets[-1].values]
    assert cells[-len(expected) :] == expected


def test_word_shrinks_no_forest_to_fit_a_page(tmp_path):
    tp, tn = np.random.default_rng(0).integers(20, 45, (2, 60))
    review = rw.meta_analysis(tp=tp, fn=50 - tp, fp=50 - tn, tn=tn, method="normal")
    rw.report(review).save(tmp_path / "a.docx")
    file = docx.Document(tmp_path / "a.docx")
    assert len(file.inline_shapes) >= 5
    for shape in file.inline_shapes:
        part = file.part.related_parts[shape._inline.xpath(".//a:blip/@r:embed")[0]]
        assert shape.width.inches / (part.image.px_width / 300) > 0.75
        assert shape.height.inches <= 7.5


@pytest.mark.parametrize(
    ("option", "name"),
    [
        *(("--plot", f"a.{kind}") for kind in ("png", "svg", "pdf")),
        *(("-o", f"a.{kind}") for kind in ("html", "docx", "xlsx")),
        ("--figures", "figure-1-band.png"),
    ],
)
@pytest.mark.filterwarnings("error::pytest.PytestUnraisableExceptionWarning")
def test_a_write_that_fails_says_why_and_leaves_the_earlier_file(cli, tmp_path, option, name):
    resource = pytest.importorskip("resource")
    earlier = tmp_path / name
    command = [
        "roc",
        "--example",
        "--truth",
        "diagnosis",
        "--positive",
        "malignant",
        "--score",
        "radius",
    ]
    command += [option, tmp_path if option == "--figures" else earlier]
    assert cli(*command).code == 0
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2000, limits[1]))
    try:
        run = cli(*command)
        gc.collect()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert run.code == 2
    assert run.err.startswith(f"Error: Cannot write {str(earlier)!r}: it is larger than a file may")
    assert run.err.count("\n") == 1
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_an_unknown_format_is_refused_and_nothing_is_written(tmp_path):
    with pytest.raises(rw.InputError, match=r"End it in \.html, \.docx, \.xlsx, \.md or \.tex"):
        rw.report(CURVE).save(tmp_path / "a.pdf")
    with pytest.raises(rw.InputError, match="'tiff'"):
        rw.report(CURVE).save_figures(tmp_path / "figures", formats=["svg", "gif"])
    assert not list(tmp_path.iterdir())


def test_word_sets_four_panels_two_by_two(tmp_path):
    curves = [rw.roc([0, 0, 1, 0, 1, 1], range(6), name=x) for x in "abcd"]
    rw.report(rw.study(*curves, threshold=[2] * 4), dpi=50).save(tmp_path / "a.docx")
    lines = docx.Document(tmp_path / "a.docx").paragraphs
    assert [len(x._p.xpath(".//wp:inline")) for x in lines].count(3) == 0
