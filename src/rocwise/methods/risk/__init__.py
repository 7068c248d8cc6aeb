"""Predicted risks: whether they are right, and whether acting on them helps."""

from .calibration_result import Calibration, calibration
from .decision_result import DecisionCurve, risk_threshold
from .decision_set import DecisionCurveSet, decision_curve
from .reclassification_result import Reclassification, reclassification

__all__ = [
    "Calibration",
    "DecisionCurve",
    "DecisionCurveSet",
    "Reclassification",
    "calibration",
    "decision_curve",
    "reclassification",
    "risk_threshold",
]
