"""Nearest neighbours."""

METHODS = {"knn": "knn:Knn"}
