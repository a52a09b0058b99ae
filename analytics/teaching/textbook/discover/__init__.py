"""Textbook versions for the lessons on discovering structure."""
