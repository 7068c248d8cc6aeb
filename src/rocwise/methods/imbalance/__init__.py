"""Precision against recall, and gain and lift: what a score finds when positives are rare."""
