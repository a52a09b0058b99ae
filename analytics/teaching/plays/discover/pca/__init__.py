"""Plays for the lesson on principal components."""
