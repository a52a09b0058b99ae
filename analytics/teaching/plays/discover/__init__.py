"""Plays for the lessons on discovering structure."""
