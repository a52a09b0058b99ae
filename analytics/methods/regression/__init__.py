"""Linear and logistic regression."""

METHODS = {"linear": "linear:Linear", "logistic": "logistic:Logistic"}
