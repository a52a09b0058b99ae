"""Plays for the lesson on finding the best model."""
