"""What a user keeps and does: data sets, recipes, lessons and the board. Start at `user.py`."""
