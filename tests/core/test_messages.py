import ast
import pickle
import re
from pathlib import Path

import pytest

import rocwise as rw
from rocwise.core.messages import Note, Setting, shareable


def test_an_error_holds_its_argument_and_its_remedies_even_in_another_process():
    with pytest.raises(rw.InputError) as raised:
        rw.auc(["a", "b"], [1, 2])
    error = pickle.loads(pickle.dumps(raised.value))
    assert (error.argument, error.remedies) == (
        "positive",
        (Setting("positive", "b"), Setting("positive", "a")),
    )
    assert [rw.auc(["a", "b"], [1, 2], **{x.name: x.value}) for x in error.remedies] == [1, 0]
    with pytest.raises(rw.InputError) as raised:
        rw.roc([0, 1], [1, 2], level=95)
    assert raised.value.argument == "level"


def test_only_what_is_known_to_be_safe_is_shared():
    notes = [
        Note("a", "Open."),
        Note("b", "Id 7.", shared="An id."),
        Note("c", "Id 8.", shared=False),
    ]
    copies = pickle.loads(pickle.dumps([note.about("x") for note in notes]))
    assert [note.code for note in copies] == ["a", "b", "c"]
    assert shareable([*copies, "Plain text."]) == ["x: Open.", "x: An id."]


def test_no_message_spells_an_argument_as_prose():
    """Each door must word it in its own terms. Python code within a message may stay."""
    spelled = []
    for path in Path(rw.__file__).parent.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if getattr(getattr(call, "func", None), "id", "") in ("InputError", "Note", "Message"):
                texts = [x.value for x in ast.walk(call) if isinstance(getattr(x, "value", 0), str)]
                prose = [re.sub(r"\(.*", "", text) for text in texts]
                spelled += [(path.name, x) for x in prose if re.search(r"\b[a-z_]+=| --[a-z]", x)]
    assert spelled == []
