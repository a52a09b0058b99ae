"""Decision lists: segments in which one class is unusually common, or unusually rare."""

METHODS = {"decision_list": "decision_list:DecisionList"}
