"""How good a model is: metrics, curves and comparisons."""
