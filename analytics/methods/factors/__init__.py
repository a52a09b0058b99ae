"""Principal components and factor analysis."""

METHODS = {"pca": "pca:Pca"}
