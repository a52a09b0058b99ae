"""Linear algebra and optimisers that several families share."""
