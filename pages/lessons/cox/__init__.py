"""The survival lesson."""
