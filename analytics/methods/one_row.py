"""What the probes that follow a single row share."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.method import Probe
from analytics.base.model import Model
from analytics.base.options import option
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.words import number, percent


class RowProbe(Probe):
    row: int | None = option(
        None, "Row", "Its number in the data, counting from 1.", ge=1, blank="first test row"
    )

    def index(self, model: Model, data: Dataset) -> int:
        index = self.row - 1 if self.row else int((model.test or model.training).ids[0])
        if index >= len(data):
            raise InputError(f"The data has only {len(data):,} rows. Choose an earlier one.")
        return index

    def chosen(self, model: Model, data: Dataset) -> tuple[int, Floats]:
        """The row's index in the data, and its coded inputs as a matrix of one row."""
        index = self.index(model, data)
        return index, model.encode(data.take(np.array([index])))


def verdict(model: Model, x: Floats) -> str:
    """What the model predicts for one coded row, to follow “is predicted as”."""
    (predicted,), (estimate,) = model.outputs(model.estimate(x))
    if not model.target.is_category:
        return number(predicted)
    rule = model.rule
    text = f"“{model.target.labels[predicted]}”, with probability {percent(estimate[predicted])}"
    if rule.factors is not None:
        text += " once corrected for balancing"
    if rule.cutoff is not None:
        return (
            f"{text} (the cut-off for “{model.target.labels[rule.positive]}” is {rule.cutoff:.12g})"
        )
    return text if rule.payoffs is None else f"{text} (it has the best expected payoff)"
