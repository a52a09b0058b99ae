"""Textbook versions for the lessons on preparing data."""
