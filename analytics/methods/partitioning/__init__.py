"""Recursive partitioning: what trees, forests and decision lists share."""
