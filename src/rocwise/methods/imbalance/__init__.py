"""Precision against recall, and gain and lift: what a score finds when positives are rare."""

from .gains import Gain, gain
from .precision_curve import PrecisionRecall, precision_recall
from .precision_set import PrecisionRecallSet

__all__ = ["Gain", "PrecisionRecall", "PrecisionRecallSet", "gain", "precision_recall"]
