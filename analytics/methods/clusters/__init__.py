"""Finding groups of similar rows, and the rows that fit in none."""

METHODS = {
    "kmeans": "kmeans:KMeans",
    "hierarchical": "hierarchical:Hierarchical",
    "divisive": "divisive:Divisive",
    "anomaly": "anomaly:Anomaly",
}
