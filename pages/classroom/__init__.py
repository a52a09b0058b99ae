"""The Class page, for the teacher and for students."""
