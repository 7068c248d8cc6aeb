"""Cross-validation: out-of-fold scores, and scikit-learn's estimators and scorers."""

from .api import cross_validated
from .mean_curve import MeanCurve
from .model_set import CrossValidatedSet
from .result import CrossValidated
from .scikit_learn import cross_validate
from .scorers import Scorer, scorer

__all__ = [
    "CrossValidated",
    "CrossValidatedSet",
    "MeanCurve",
    "Scorer",
    "cross_validate",
    "cross_validated",
    "scorer",
]
