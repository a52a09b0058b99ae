"""Reads a file into a Dataset. Start at `reader.py`."""
