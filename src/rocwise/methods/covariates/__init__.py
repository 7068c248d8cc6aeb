"""ROC curves that allow for covariates."""

from .adjusted_curve import AdjustedCurve
from .api import adjusted
from .result import SpecificCurve

__all__ = ["AdjustedCurve", "SpecificCurve", "adjusted"]
