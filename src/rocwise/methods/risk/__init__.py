"""Predicted risks: whether they are right, and whether acting on them helps."""
