"""Plays for the lessons on predicting."""
