"""The design matrix of a regression: its terms, and the coding of categories."""
