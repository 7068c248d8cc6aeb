"""A whole study of diagnostic accuracy, or validation of a risk model, from its curves."""
