"""Assignments: setting them, each student's variant and answers, and the marks."""
