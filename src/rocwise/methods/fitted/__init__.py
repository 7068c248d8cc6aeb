"""Smooth curves fitted to the data, and the indices of signal detection."""
