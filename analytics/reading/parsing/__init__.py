"""From cells of text to a table: its header, and its numbers, dates and categories."""
