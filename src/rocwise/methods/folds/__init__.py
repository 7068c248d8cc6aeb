"""Cross-validation: out-of-fold scores, and scikit-learn's estimators and scorers."""
