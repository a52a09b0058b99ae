"""Plays for the lesson on clusters."""
