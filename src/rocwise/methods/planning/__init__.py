"""How many subjects a study needs."""

from . import sample_size
from .result import StudySize

__all__ = ["StudySize", "sample_size"]
