"""Three or more classes: a score for each, or one score over their order."""

from .api import multiclass
from .ordered import OrderedClasses
from .unordered import Multiclass

__all__ = ["Multiclass", "OrderedClasses", "multiclass"]
