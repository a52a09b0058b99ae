"""Plays for the lesson on judging a model."""
