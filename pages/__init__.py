"""A module or package for each page, which declares a `PAGE`. Wiring only: no statistics."""
