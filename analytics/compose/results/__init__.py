"""What a model from the Python interface has beyond its method's own: figures, a summary, saving."""
