"""HTTP: listening, access and the current user."""
