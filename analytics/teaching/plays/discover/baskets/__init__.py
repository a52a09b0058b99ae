"""Plays for the lesson on market baskets."""
