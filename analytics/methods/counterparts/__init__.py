"""Code that the methods' counterparts share: the same analysis, written with scikit-learn."""
