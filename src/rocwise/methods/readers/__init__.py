"""Multi-reader, multi-case studies, by Obuchowski and Rockette's method."""

from .modality import Modality
from .result import ReaderStudy, reader_study

__all__ = ["Modality", "ReaderStudy", "reader_study"]
