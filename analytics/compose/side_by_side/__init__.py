"""Models in columns: their pictures, one row going through them all, and their surfaces."""
