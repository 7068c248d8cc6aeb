"""Tables of a test's calls: against the truth, against a comparator, and by ranges of a score."""

from .api import at_threshold, two_by_two
from .confusion_matrix import ConfusionMatrix
from .from_labels import confusion
from .interval_likelihood_ratios import LikelihoodRatios, likelihood_ratios
from .percent_agreement import Agreement, agreement
from .result import TwoByTwo

__all__ = [
    "Agreement",
    "ConfusionMatrix",
    "LikelihoodRatios",
    "TwoByTwo",
    "agreement",
    "at_threshold",
    "confusion",
    "likelihood_ratios",
    "two_by_two",
]
