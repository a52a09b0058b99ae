"""A module for each kind of View. Its `draw(data)` gives the HTML."""
