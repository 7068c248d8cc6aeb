"""The AUC of each of many features, with tests that allow for their number."""
