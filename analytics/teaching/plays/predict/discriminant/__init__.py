"""Plays for the lesson on discriminant analysis."""
