"""Smooth curves fitted to the data, and the indices of signal detection."""

from .api import smooth
from .binormal_curve import BinormalCurve
from .kernel_curve import KernelCurve
from .result import FittedCurve
from .signal_detection import Detection, detection

__all__ = ["BinormalCurve", "Detection", "FittedCurve", "KernelCurve", "detection", "smooth"]
