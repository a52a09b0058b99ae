"""Plays for the lesson on Bayesian networks."""
