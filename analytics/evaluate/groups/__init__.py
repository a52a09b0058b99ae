"""How models treat the groups of a field: rates and errors by group, allowing for chance."""
