"""Linear, generalised linear and logistic regression, and the selection that they share."""

METHODS = {"linear": "linear:Linear", "glm": "glm:Glm", "logistic": "logistic:Logistic"}
