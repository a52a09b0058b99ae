"""The lessons that fit a model."""
