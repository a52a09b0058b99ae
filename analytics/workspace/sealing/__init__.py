"""Which test rows an owner has sealed, and what has happened to them."""
