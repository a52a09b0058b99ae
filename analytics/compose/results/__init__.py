"""What a model from the Python interface has beyond its method's own: figures and a summary."""
