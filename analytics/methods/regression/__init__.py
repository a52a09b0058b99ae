"""Linear, generalised linear and logistic regression."""

METHODS = {"linear": "linear:Linear", "glm": "glm:Glm", "logistic": "logistic:Logistic"}
