"""Options as controls, and their values read back."""
