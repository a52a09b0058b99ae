"""Cross-validates a model that has been fitted, and revises its report as its judges change."""
