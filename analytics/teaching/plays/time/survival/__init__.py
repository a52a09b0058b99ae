"""Plays for the lesson on Cox regression."""
