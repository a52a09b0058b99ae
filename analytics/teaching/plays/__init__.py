"""The things to play with in the Learn tabs. All their data is simulated."""
