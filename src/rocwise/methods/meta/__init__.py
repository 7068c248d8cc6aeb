"""Meta-analysis of studies of diagnostic accuracy, from their tables or from their AUCs."""
