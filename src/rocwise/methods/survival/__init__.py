"""Scores for time-to-event outcomes, under censoring and competing risks."""

from .brier import TimeBrier, time_brier
from .c_index import Concordance, concordance
from .cumulative import TimeCurves, time_roc
from .incident import IncidentAuc, IncidentCurve, incident_roc
from .time_curve import TimeCurve

__all__ = [
    "Concordance",
    "IncidentAuc",
    "IncidentCurve",
    "TimeBrier",
    "TimeCurve",
    "TimeCurves",
    "concordance",
    "incident_roc",
    "time_brier",
    "time_roc",
]
