"""Benchmarks of the Python interface."""
