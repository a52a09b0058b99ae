"""The lessons that judge and combine the models of other lessons."""
