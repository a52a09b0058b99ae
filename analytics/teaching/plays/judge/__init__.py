"""Plays for the lessons on judging, combining and explaining models."""
