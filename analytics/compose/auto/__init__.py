"""Automatic comparison of every method that suits the target."""

METHODS = {"auto": "method:Auto"}
