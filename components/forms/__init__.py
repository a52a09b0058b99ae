"""Options as controls, and their values read back. Start at `form.py`."""
