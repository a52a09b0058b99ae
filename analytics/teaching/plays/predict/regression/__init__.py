"""Plays for the lesson on linear regression."""
