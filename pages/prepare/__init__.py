"""The data preparation lesson: the audit, charts and the recipe."""
