"""Textbook versions for the lessons on time series and survival."""
