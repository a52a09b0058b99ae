"""Gradient boosting, and automatic comparison."""
