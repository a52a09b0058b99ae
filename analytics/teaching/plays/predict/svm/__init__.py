"""Plays for the lesson on support vector machines."""
