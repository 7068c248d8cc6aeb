"""A paper's Table 1: the subjects' characteristics by class."""
