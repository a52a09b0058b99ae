"""Acting on a classifier: where to put its cut-off, and which rows to approach."""
