"""Discriminant analysis."""

METHODS = {"discriminant": "discriminant:Discriminant"}
