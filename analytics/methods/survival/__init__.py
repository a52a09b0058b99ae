"""Time until an event: Kaplan-Meier curves and Cox regression."""

METHODS = {"cox": "cox:Cox"}
