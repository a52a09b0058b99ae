"""Saved work on disk, its migrations, and the fit cache."""
