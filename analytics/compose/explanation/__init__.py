"""Explains any classifier's or regressor's predictions, by the fields of the original table."""
