"""The board, where models are compared."""
