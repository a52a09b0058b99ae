"""CART, CHAID, QUEST and the C5.0-style tree."""
