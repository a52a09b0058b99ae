"""Plays for the lesson on ensembles."""
