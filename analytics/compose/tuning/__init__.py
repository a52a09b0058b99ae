"""Ranges of options, and learning curves, scored by cross-validation. Start at `study.py`."""
