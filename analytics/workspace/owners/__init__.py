"""Whose work a home folder holds: its own owner's, and what browsers did without its link."""
