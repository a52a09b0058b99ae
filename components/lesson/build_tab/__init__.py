"""The Build tab, where a model is set up and fitted. Start at `tab.py`."""
