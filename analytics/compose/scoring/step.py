"""A model's predictions as fields, to derive from, plot, sort and filter."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Report
from analytics.base.step import FROM_MODEL, Learned, Step
from analytics.compose.fitting import fit_run
from analytics.compose.run import Run
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import Field
from analytics.dataset.inference import infer_field
from analytics.errors import InputError
from analytics.prepare.columns import can_score


class AddPredictions(Step):
    """Fits a model on the training rows, and adds what it says of every row."""

    key = "predictions"
    title = "Add predictions"
    example = {"run": {"method": "logistic", "target": "left"}}

    prefix: str = option("model", "Prefix", "The start of the new fields' names.")
    run: dict[str, Any] = option(
        {}, "Model", "Its method, target, inputs and options.", widget="hidden"
    )

    def learn(self, train: Dataset, seed: int) -> Learned:
        if not self.run:
            raise InputError("Add predictions with the button under a fitted model.")
        run = Run(**self.run)
        return Predicted(
            fit_run(run, as_dataset(train)), self.prefix, run.build().purpose == "predict"
        )


@dataclass
class Predicted(Learned):
    model: Model
    prefix: str
    judged: bool  # whether a prediction can be set against the target

    def transform(self, data: Dataset) -> Dataset:
        if not can_score(self.model, data):
            return data
        table, target = self.model.tabulate(data), self.model.target
        probabilities = [name for name in table if name.startswith("p_")]
        if self.judged:
            predicted = target.encode(table["prediction"])
            known = target.name in data.fields
            actual = (
                target.encode(data.column(target.name)) if known else np.full(len(data), np.nan)
            )
            if probabilities:
                chances = table[probabilities].to_numpy()
                table["confidence"] = chances[np.arange(len(table)), predicted.astype(int)]
                absent = data.column(target.name).isna() if known else True
                table["correct"] = np.where(absent, np.nan, actual == predicted)
            elif not target.is_category:
                table["residual"] = actual - predicted
        return data.assign_all([(self._field(data, *it), it[1]) for it in table.items()])

    def _field(self, data: Dataset, output: str, values: pd.Series) -> Field:
        name, target = f"{self.prefix}_{output}", self.model.target
        if name in data.fields:
            raise InputError(f"There is a field called {name} already. Choose another prefix.")
        field = Field(name=name, level="nominal", role="none", caveat=FROM_MODEL)
        if output == "prediction" and target.is_category:
            return field.but(value_labels=dict(zip(target.categories, target.labels, strict=True)))
        if values.dtype.kind == "f":
            return field.but(level="flag" if output == "correct" else "continuous")
        return field.but(level=infer_field(name, values).level)

    def describe(self) -> Report:
        return Report(
            readings=[f"The fields that start with “{self.prefix}_” are not inputs until chosen."]
        )
