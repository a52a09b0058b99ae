"""A module for each page, named in its `PAGE`. Wiring only: no statistics."""
