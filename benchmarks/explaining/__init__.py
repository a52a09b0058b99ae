"""Benchmarks of explaining a fitted model."""
