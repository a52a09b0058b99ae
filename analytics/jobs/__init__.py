"""Runs heavy calls in worker processes, while the page waits."""
