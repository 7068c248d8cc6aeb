"""Scores that fall in disease are named, in place of a direction for each."""

from pathlib import Path

import pandas as pd
import pytest

import rocwise as rw

STUDY = Path(__file__).parent / "plans_v1" / "study.csv"
CLASSES = {"truth": "state", "positive": "ill"}


@pytest.mark.parametrize(
    ("name", "options"),
    [
        *((name, CLASSES) for name in ("roc", "pr", "smooth")),
        ("report", CLASSES | {"threshold": [0.5, 0.4]}),
        ("table", CLASSES | {"threshold": 0.5}),
        ("cutpoint", CLASSES | {"resamples": 20}),
        ("cv", CLASSES | {"fold": "fold", "cluster": "case"}),
        ("adjusted", CLASSES | {"covariates": "age"}),
        ("survival", {"time": "years", "event": "state", "positive": "ill"}),
    ],
)
def test_naming_a_score_is_the_same_as_its_direction(name, options):
    named, listed, neither = (
        rw.analyse(name, STUDY, score=["a", "b"], **options, **way).to_dict()
        for way in ({"lower": "B"}, {"direction": ["higher", "lower"]}, {})
    )
    assert named == listed != neither


def test_the_long_form_takes_a_model_or_the_column_of_all_scores():
    wide = pd.read_csv(STUDY, sep=";", decimal=",").reset_index()
    long = wide.melt(["index", "state"], ["a", "b"])
    layout = CLASSES | {"score": "value", "model": "variable", "id": "index"}
    for lower, expected in (("b", ["higher", "lower"]), ("value", ["lower", "lower"])):
        curves = rw.analyse("roc", long, **layout, lower=lower).curves
        assert [curve.direction for curve in curves.values()] == expected


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--lower age", "--lower 'age' is none of the scores. Give 'a' or 'b'."),
        ("--lower a --direction lower", "--direction cannot apply beside --lower."),
    ],
)
def test_a_name_that_cannot_apply_is_refused(cli, words, message):
    start = "--truth state --positive ill --score a --score b"
    run = cli("roc", STUDY, *start.split(), *words.split())
    assert (run.code, message in run.err) == (2, True), run.err
