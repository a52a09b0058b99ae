"""A table and its fields."""
