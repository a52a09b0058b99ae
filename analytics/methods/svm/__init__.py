"""Support vector machines."""

METHODS = {"svm": "svm:Svm"}
