"""A module for each kind of View, whose `draw` takes its data.

A module may give a `TITLE` for views that have none. One that sets `IS_FORM` cannot be saved as a picture,
nor added to My report unless it also sets `HAS_TABLE`.
"""
