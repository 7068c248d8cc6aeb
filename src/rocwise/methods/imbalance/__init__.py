"""Precision against recall, and gain and lift: what a score finds when positives are rare."""

from .gains import Gain, gain
from .precision_curve import PrecisionRecall, precision_recall

__all__ = ["Gain", "PrecisionRecall", "gain", "precision_recall"]
