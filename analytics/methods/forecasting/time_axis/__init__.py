"""From a table's dates to equally spaced periods. Start at `timeline.py`."""
