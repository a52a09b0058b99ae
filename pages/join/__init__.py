"""Joining a class, and the private link. Plain HTML, since Dash is served only after signing in."""
