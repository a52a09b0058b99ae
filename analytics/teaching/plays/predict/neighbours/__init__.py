"""Plays for the lesson on nearest neighbours."""
