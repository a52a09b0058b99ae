"""The time and the memory that work takes, wherever it runs."""
