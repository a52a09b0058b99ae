"""A column of scores that was made elsewhere, judged as a model."""

METHODS = {"existing_score": "method:ExistingScore"}
