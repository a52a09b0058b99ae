"""The base of the probes that follow a single row."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.method import Probe
from analytics.base.model import Model
from analytics.base.options import option
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError


class RowProbe(Probe):
    row: int | None = option(
        None, "Row", "Its number in the data, counting from 1.", ge=1, blank="first test row"
    )

    def chosen(self, model: Model, data: Dataset) -> tuple[int, Floats]:
        """The row's index in the data, and its coded inputs as a matrix of one row."""
        index = self.row - 1 if self.row else int((model.test or model.training).ids[0])
        if index >= len(data):
            raise InputError(f"The data has only {len(data):,} rows. Choose an earlier one.")
        return index, model.encode(data.take(np.array([index])))
