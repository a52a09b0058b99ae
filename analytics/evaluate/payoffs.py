"""What a model's decisions earn under a payoff matrix."""

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.partition import PART_NAMES
from analytics.base.report import Report, Table
from analytics.evaluate.metrics import confusion
from analytics.evaluate.predictions import Predictions
from analytics.words import number


def payoff_report(payoffs: Floats, predictions: Predictions) -> Report:
    """The mean payoff in each part, beside that of giving every row the same, best answer."""
    payoffs = np.pad(payoffs, (0, len(predictions.classes) - len(payoffs)))  # for unseen classes
    shares = {
        PART_NAMES[name]: confusion(rows := predictions.part(name)) / rows.weights.sum()
        for name in predictions.part_names
    }
    constant = (shares["Training"].sum(axis=1) @ payoffs).argmax()
    figures = {
        name: [(cells * payoffs).sum(), cells.sum(axis=1) @ payoffs[:, constant]]
        for name, cells in shares.items()
    }
    part, (own, plain) = list(figures.items())[-1]
    reading = (
        f"On the {part.lower()} rows its decisions earn {number(own)} a row, against "
        f"{number(plain)} for always predicting “{predictions.classes[constant]}”."
    )
    frame = pd.DataFrame.from_dict(figures, "index", columns=["This model", "Baseline"])
    table = Table.of("Payoff a row", frame.rename_axis("Rows"), renamed=["Baseline"])
    return Report(readings=[reading], sections={"Performance": [table]})
