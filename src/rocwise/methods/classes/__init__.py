"""Three or more classes: a score for each, or one score over their order."""
