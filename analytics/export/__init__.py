"""Results to take away."""
