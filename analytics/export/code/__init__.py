"""A model and its recipe as SQL or PMML. Start at `generate.py`."""
