"""Every example in the README and the manual runs, in an empty folder.

`pycon` blocks are doctests. In `console` blocks, each `$ rocwise` command must succeed and print
the lines that follow it, where `...` stands for anything. A page's blocks share one namespace.
With ROCWISE_REDRAW set, the figures that the examples draw replace those under docs/figures.
"""

import doctest
import os
import re
import shlex
from pathlib import Path

import pytest
from PIL import Image

import rocwise as rw
from rocwise.analyses.registry import ANALYSES

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    return re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def run_python(code, namespace, page):
    # A blank line within printed output would end it, and readers should not see doctest's mark.
    code = re.sub(r"\n\n(?!>>>|\Z)", "\n<BLANKLINE>\n", code)
    test = doctest.DocTestParser().get_doctest(code, namespace, page.name, str(page), 0)
    complaints = []
    outcome = doctest.DocTestRunner(optionflags=FLAGS).run(
        test, out=complaints.append, clear_globs=False
    )
    assert not outcome.failed, "".join(complaints)
    namespace.update(test.globs)


def run_commands(session, cli):
    for step in session.replace("\\\n", "").split("$ rocwise ")[1:]:
        command, _, shown = step.partition("\n")
        run = cli(*shlex.split(command))
        printed = run.out + run.err
        assert run.code == (2 if shown.startswith("Error:") else 0), printed
        matches = doctest.OutputChecker().check_output(shown, printed, FLAGS)
        assert matches or not shown.strip(), f"rocwise {command}\n{printed}"


@pytest.mark.parametrize("page", [p for p in PAGES if blocks(p)], ids=lambda page: page.stem)
def test_examples_run_as_shown(page, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {}
    for language, code in blocks(page):
        assert language not in ("python", "py"), "write Python examples as pycon, so that they run"
        if language == "pycon":
            run_python(code, namespace, page)
        if language == "console":
            run_commands(code, cli)
    for name in re.findall(r"\]\((figures/[^)]+)\)", page.read_text(encoding="utf-8")):
        drawn = tmp_path / Path(name).name
        assert drawn.exists(), f"no example on this page draws {name}"
        if os.environ.get("ROCWISE_REDRAW"):
            Image.open(drawn).convert("RGB").quantize(128).save(page.parent / name, optimize=True)


def test_the_reference_lists_every_public_name_and_command():
    listed = re.findall(r"^::: rocwise\.(\w+)", (ROOT / "docs/api.md").read_text("utf-8"), re.M)
    assert sorted(listed) == sorted(rw.__all__)
    page = (ROOT / "docs/command-line.md").read_text("utf-8")
    assert all(f"`{name}`" in page for name in [*ANALYSES, "run"])
