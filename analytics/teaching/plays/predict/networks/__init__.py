"""Plays for the lesson on neural networks."""
