"""Plays for the lessons on preparing data."""
