"""Plays for the lesson on logistic regression."""
