"""A fitted classifier's scores for the class that the caller calls positive."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ...core.errors import InputError, listing
from ...kernels.arrays import Array

# As in scikit-learn: probabilities round to 0 and 1, where a decision function still ranks.
RANKING = ("decision_function", "predict_proba")


def fitted_labels(estimator: Any) -> list[Any]:
    """The two labels that a classifier was fitted to."""
    labels = np.asarray(getattr(estimator, "classes_", [])).tolist()
    if len(labels) != 2:
        found = f"the classes {listing(map(repr, labels))}" if labels else "no fitted classes_"
        raise InputError(
            f"{type(estimator).__name__} has {found}. Give a classifier of two classes, with both "
            "in every training set; for more classes, see rw.multiclass."
        )
    return list(labels)


def positive_scores(estimator: Any, X: Any, positive: Any, methods: Sequence[str]) -> Array:
    """The scores from the first of `methods` that the classifier has. Higher is more positive."""
    place = fitted_labels(estimator).index(positive)
    method = next((name for name in methods if hasattr(estimator, name)), None)
    if method is None:
        raise InputError(
            f"{type(estimator).__name__} has no {listing(methods, 'or')}. Give a classifier that "
            "has, or wrap this one in CalibratedClassifierCV."
        )
    scores = np.asarray(getattr(estimator, method)(X))
    if scores.shape[1:] == (2,):
        return scores[:, place]
    return scores.ravel() if place else -scores.ravel()
