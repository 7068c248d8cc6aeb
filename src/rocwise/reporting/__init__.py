"""Results to one document."""

from .building import Report, report

__all__ = ["Report", "report"]
