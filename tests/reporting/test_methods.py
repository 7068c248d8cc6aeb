"""A report's Methods say what was done, and cite only what applies."""

import numpy as np
import pytest

import rocwise as rw

RANDOM = np.random.default_rng(2)
ROW = np.arange(120)
DATA = {
    "y": ROW // 2 % 2,
    "albumin": RANDOM.normal(-(ROW // 2 % 2)),
    "other": RANDOM.normal(ROW // 2 % 2),
    "third": ROW % 3,
    "case": ROW // 2,
    "reader": ROW % 2,
    "time": RANDOM.uniform(1, 9, 120),
}
ANALYSES = {
    "roc": lambda **how: rw.roc("y", "albumin", **how),
    "partial area": lambda **how: rw.partial_auc(rw.roc("y", "albumin", **how)),
    "table": lambda **how: rw.at_threshold(rw.roc("y", "albumin", **how), 0),
    "precision": lambda **how: rw.precision_recall(rw.roc("y", "albumin", **how)),
    "fit": lambda **how: rw.smooth(rw.roc("y", "albumin", **how)),
    "hull": lambda **how: rw.hull(rw.roc("y", "albumin", **how)),
    "comparison": lambda **how: rw.compare(*(rw.roc("y", x, **how) for x in ("albumin", "other"))),
    "folds": lambda **how: rw.cross_validated("y", "albumin", fold="third", cluster="case", **how),
    "adjusted": lambda **how: rw.adjusted("y", "albumin", covariates="reader", **how),
    "classes": lambda **how: rw.multiclass("third", "albumin", **how),
    "screen": lambda **how: rw.screen("y", ["albumin"], **how),
    "concordance": lambda **how: rw.concordance("time", "y", "albumin", **how),
    "readers": lambda **how: rw.reader_study("y", "albumin", reader="reader", case="case", **how),
}


def paper(result):
    (section,) = [x for x in rw.report(result).document.sections if x.title == "For the paper"]
    return repr(section.blocks)


@pytest.mark.parametrize("analysis", ANALYSES.values(), ids=ANALYSES)
def test_a_lower_direction_is_stated(analysis):
    assert "Lower values of" in paper(analysis(data=DATA, direction="lower"))
    assert "Lower values of" not in paper(analysis(data=DATA))


def test_a_score_that_falls_is_named_once():
    cut = rw.cutpoint(rw.roc("y", "albumin", data=DATA, direction="lower"), resamples=20)
    assert "Lower values of albumin were taken" in paper(cut)


def test_only_the_scores_that_fall_are_named():
    curves = rw.roc_curves("y", ["albumin", "other"], data=DATA, direction=["lower", "higher"])
    assert "Lower values of albumin were taken" in paper(rw.study(curves, threshold=[0, 0]))


@pytest.mark.parametrize("name", ["roc", "table", "precision", "concordance", "partial area"])
def test_obuchowski_is_cited_for_the_clustered_auc_alone(name):
    text = paper(ANALYSES[name](data=DATA, cluster="case"))
    assert "within clusters" in text
    assert ("Obuchowski" in text) == (name == "roc")


def test_rows_left_out_of_a_survival_analysis_are_counted_by_outcome():
    gaps = DATA | {"albumin": np.where(ROW < 3, np.nan, DATA["albumin"])}
    found = rw.concordance("time", "y", "albumin", data=gaps, missing="drop")
    assert "2 of 60 without the event (3.33%) and 1 of 60 with the event" in found.notes[0]
