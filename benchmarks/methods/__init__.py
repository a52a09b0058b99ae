"""Forests, nearest neighbours and clustering beside their fastest peers."""
