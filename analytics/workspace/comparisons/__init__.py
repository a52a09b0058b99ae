"""Several models on the board at once: their figures compared, and the models themselves."""
