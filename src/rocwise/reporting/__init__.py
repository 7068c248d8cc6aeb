"""Results to one document."""

from .building import Report, report, save_plot

__all__ = ["Report", "report", "save_plot"]
