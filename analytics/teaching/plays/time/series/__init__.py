"""Plays for the lesson on time series."""
