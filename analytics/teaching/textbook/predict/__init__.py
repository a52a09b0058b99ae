"""Textbook versions for the lessons on predicting."""
