"""Ways back in for a student who has neither a cookie nor their return code."""
