"""Saved work, the fit cache and the running of jobs."""
