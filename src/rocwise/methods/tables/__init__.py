"""Tables of a test's calls: against the truth, against a comparator, and by ranges of a score."""
