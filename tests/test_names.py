"""A name leads to one thing."""

import ast
from collections import defaultdict
from pathlib import Path

import rocwise as rw

PACKAGE = Path(rw.__file__).parent
MODULES = sorted(PACKAGE.rglob("*.py"))


def test_no_class_name_is_defined_twice():
    homes = defaultdict(list)
    for path in MODULES:
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                homes[node.name].append(path.relative_to(PACKAGE).as_posix())
    assert "Curve" in homes
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_no_module_shares_its_name_with_a_public_function():
    functions = {name for name in rw.__all__ if callable(getattr(rw, name))}
    assert "roc" in functions
    assert functions & {path.stem for path in MODULES} == set()
