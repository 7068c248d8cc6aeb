"""Nadeau and Bengio's (2003) covariance of cross-validated AUCs."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ...core.errors import InputError
from ...core.protocols import JointEstimates
from ...kernels.arrays import Floats
from ...view.bibliography import NADEAU_2003
from ...view.wording import shared_rows_note
from ..comparison.contrast import welch_df
from ..comparison.pairing import are_paired, on_shared_rows

if TYPE_CHECKING:
    from .result import CrossValidated

TEST = "Nadeau and Bengio's corrected t-test over folds"
_ONCE = "Nadeau and Bengio's corrected t-test, with repeats adding no new folds"
_OTHER_FOLDS = (
    "These results are of the same data but of different folds. Give every model the same splits, "
    "from a splitter with a fixed random_state; or say paired=False, which loses power."
)


def corrected_joint(results: Sequence["CrossValidated"], paired: bool | None) -> JointEstimates:
    """The results' covariance, from how their AUCs vary over the folds.

    Nadeau and Bengio count every repeat's folds as new, which rejects too often when models are
    weak. So by default the folds of one repeat are counted, and their own test is a variant.
    """
    default, published = (_joint(results, paired, every_repeat) for every_repeat in (False, True))
    same = np.allclose(default.covariance, published.covariance, atol=0, equal_nan=True)
    return replace(default, method=TEST if same else _ONCE, variants={"nadeau-bengio": published})


def _joint(
    results: Sequence["CrossValidated"], paired: bool | None, every_repeat: bool
) -> JointEstimates:
    if not (_are_paired(results) if paired is None else paired):
        variances = [float(_covariance([result], every_repeat)[0, 0]) for result in results]
        sizes = [len(result._mean_auc.used) for result in results]
        df, n = welch_df(variances, sizes), sum(r._first_repeat().rows.count() for r in results)
        return JointEstimates(
            results, np.diag(variances), False, TEST, n, df, _notes(results), (NADEAU_2003,)
        )
    shared: list[Any] = on_shared_rows(results, [r.sample.rows for r in results], "auc")
    first, notes = shared[0], _notes(shared)
    if not all(first._splits.same_as(other._splits) for other in shared):
        raise InputError(_OTHER_FOLDS)
    if not all(np.array_equal(first.sample.positive, x.sample.positive) for x in shared):
        raise InputError("These results differ in their truth. Give each the same.")
    if (kept := first.sample.rows.count()) < max(r.sample.rows.count() for r in results):
        notes += (shared_rows_note(kept),)
    df, alike = (
        max(len(first._mean_auc.used) - 1, 1),
        all(_rank_alike(first, x) for x in shared[1:]),
    )
    n = first._first_repeat().rows.count()
    covariance = _covariance(shared, every_repeat)
    return JointEstimates(shared, covariance, True, TEST, n, df, notes, (NADEAU_2003,), alike)


def _are_paired(results: Sequence["CrossValidated"]) -> bool:
    first, *others = (result.sample.rows.origin for result in results)
    # Splits that do not cover every row leave one y in different orders.
    alike = [
        x for x in others if (x.source.token, x.outcome) == (first.source.token, first.outcome)
    ]
    if not all(np.array_equal(first.truth, x.truth) for x in alike):
        raise InputError(_OTHER_FOLDS)
    return are_paired([result.sample.rows for result in results])


def _covariance(results: Sequence["CrossValidated"], every_repeat: bool) -> Floats:
    """(1/J + test/train)·S, where S is the covariance over the J folds."""
    first = results[0]
    share, count = first._splits.share_tested(first.sample.rows), len(first._mean_auc.used)
    if share >= 1:
        raise InputError(
            "Each repeat has one test set, so the size of the training sets is unknown. Give "
            "cross_validated the share of the data that each held out, as in test_share=0.2."
        )
    if count < 2:
        return np.full((len(results), len(results)), math.nan)
    aucs = np.array([result._mean_auc.aucs[_by_first_row(result)] for result in results])
    spread: Floats = np.atleast_2d(np.cov(aucs - aucs[:, :1]))
    # However often the data are split again, they hold only 1/share separate test sets.
    return spread * (max(1 / count, 0 if every_repeat else share) + share / (1 - share))


def _by_first_row(result: "CrossValidated") -> Any:
    """The usable folds in an order that does not depend on what they are called."""
    return np.argsort(np.unique(result._splits.fold, return_index=True)[1][result._mean_auc.used])


def _rank_alike(a: "CrossValidated", b: "CrossValidated") -> bool:
    places = zip(_by_first_row(a), _by_first_row(b), strict=True)
    return all(
        np.array_equal(a._mean_auc.parts[i].level, b._mean_auc.parts[j].level) for i, j in places
    )


def _notes(results: Sequence["CrossValidated"]) -> tuple[str, ...]:
    if 2 <= (fewest := min(len(result._mean_auc.used) for result in results)) < 10:
        return (f"With only {fewest} folds, the test has little power.",)
    return ()
