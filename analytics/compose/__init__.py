"""Runs and `fit`, and the methods that are made of other methods."""
