"""A fitted series for "Show the code": a function for each family, and the calls that repeat a fit."""
