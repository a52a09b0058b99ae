"""Plays for the lesson on decision trees."""
