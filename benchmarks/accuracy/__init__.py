"""Comparisons of results rather than times. Run each as a module."""
