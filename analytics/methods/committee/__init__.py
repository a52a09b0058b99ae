"""Bagging and boosting, for any method that takes weights."""
