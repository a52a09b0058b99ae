"""Benchmarks that start the server and drive it."""
