"""Stepwise and best-subsets selection of terms, for any kind of regression."""
