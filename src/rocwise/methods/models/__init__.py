"""Markers combined by logistic regression, and the optimism of a model on its own rows."""
