"""Recipe steps."""
