"""The AUC of each of many features, with tests that allow for their number."""

from .api import screen
from .chance import Chance
from .result import Screen

__all__ = ["Chance", "Screen", "screen"]
