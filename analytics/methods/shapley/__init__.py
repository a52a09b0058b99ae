"""Shapley values: how far each field moves one row's output from the average output.

The fields are the players of a game. A set of them is worth the output to be expected when only
those fields are known, and a field's value is what it adds, averaged over every order of joining.
"""
