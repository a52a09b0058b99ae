"""Views of several models at once."""
