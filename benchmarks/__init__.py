"""Times Chalkfit beside its peers. Each module's `run` yields Results."""
