"""Scores for time-to-event outcomes, under censoring and competing risks."""
