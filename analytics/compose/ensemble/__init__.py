"""Several models combined into one."""

METHODS = {"ensemble": "method:Ensemble"}
