"""Each main algorithm in plain NumPy, as its lesson gives it. The fast code is tested against these."""
