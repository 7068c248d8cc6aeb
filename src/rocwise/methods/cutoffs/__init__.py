"""Choosing cut-offs: the best one, a grey zone between two, and the convex hull."""

from .api import cutpoint, grey_zone
from .convex_hull import Hull, hull
from .grey_zones import GreyZone
from .result import Cutpoint

__all__ = ["Cutpoint", "GreyZone", "Hull", "cutpoint", "grey_zone", "hull"]
