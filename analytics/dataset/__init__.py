"""Reading files, and the fields of a table."""
