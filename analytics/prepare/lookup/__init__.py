"""Recodes a field from a table of old and new values."""
