"""Choosing cut-offs: the best one, a grey zone between two, and the convex hull."""

from .convex_hull import Hull, hull
from .grey_zones import GreyZone, grey_zone
from .result import Cutpoint, cutpoint

__all__ = ["Cutpoint", "GreyZone", "Hull", "cutpoint", "grey_zone", "hull"]
