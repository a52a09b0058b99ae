"""The tables, charts and readings of the three regressions."""
