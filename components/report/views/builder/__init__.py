"""The forms of the interactive builder."""
