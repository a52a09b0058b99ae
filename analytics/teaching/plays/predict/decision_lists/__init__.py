"""Plays for the lesson on decision lists."""
