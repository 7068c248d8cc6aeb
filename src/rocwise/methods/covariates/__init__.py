"""ROC curves that allow for covariates."""
