"""Lesson texts, things to play with, and exercises that check themselves."""
