"""The recipe step that needs a whole fit, and so cannot live in `prepare`."""

STEPS = {"predictions": "add_predictions:AddPredictions"}
