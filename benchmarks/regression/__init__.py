"""Benchmarks of regressions beyond those in `classical`."""
