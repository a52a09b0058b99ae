"""A package for each family of methods. Each lists its own in `METHODS`."""
