"""Choosing cut-offs: the best one, a grey zone between two, and the convex hull."""
