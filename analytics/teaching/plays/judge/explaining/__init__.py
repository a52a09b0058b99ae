"""Plays for the lesson on explaining and fairness."""
