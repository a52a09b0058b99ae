"""A model's predictions as fields, to derive from, plot, sort and filter."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.model import Model
from analytics.base.options import option
from analytics.base.report import Report
from analytics.base.step import FROM_MODEL, Learned, Lineage
from analytics.compose.fitting import fit_run
from analytics.compose.preparation.origins import RunStep
from analytics.compose.run import Run, Source
from analytics.dataset.dataset import Dataset, as_dataset
from analytics.dataset.fields import LONGEST_LABEL, Field
from analytics.dataset.inference import infer_field
from analytics.errors import InputError
from analytics.prepare.columns import can_score
from analytics.reading.parsing.cells import NA_WORDS

TARGET_OUTPUTS = ("correct", "residual")  # the outputs that hold the target


class AddPredictions(RunStep):
    """Fits a model on the training rows, and adds what it says of every row."""

    key = "predictions"
    title = "Add predictions"
    example = {"run": {"method": "logistic", "target": "left"}}

    prefix: str = option("model", "Prefix", "The start of the new fields' names.")
    run: dict[str, Any] = option(
        {}, "Model", "Its method, target, inputs and options.", widget="hidden"
    )

    def reads(self) -> tuple[str, ...]:
        return tuple(self.run.get("inputs") or ()) if self.origin else ()

    def made_from(self) -> Lineage:
        names = (f"{self.prefix}_{output}" for output in TARGET_OUTPUTS)
        return {name: (*self.reads(), *self.sources_of(name)) for name in names if self.origin}

    def sources_of(self, name: str) -> tuple[str, ...]:
        """A model's inputs are no sources: they may go on to predict its errors."""
        holds_target = name in (f"{self.prefix}_{output}" for output in TARGET_OUTPUTS)
        return (str(self._run().target),) if self.origin and holds_target else ()

    def learn(self, train: Dataset, seed: int) -> Learned:
        run, rows = self._run(), as_dataset(train)
        if grouping := train.grouping:  # the rows are numbered afresh
            codes = grouping.codes[train.frame.index]
            rows = replace(rows, grouping=replace(grouping, codes=codes))
        return self._predicted(run.but(options=_on_prepared_rows(run)), rows)

    def repeat(self, source: Source, raw: Dataset) -> Learned:
        return self._predicted(self._run().but(source=source), raw)

    def _run(self) -> Run:
        if not self.run:
            raise InputError("Add predictions with the button under a fitted model.")
        return Run(**self.run)

    def _predicted(self, run: Run, rows: Dataset) -> Learned:
        return Predicted(
            fit_run(run, rows).model,
            self.prefix,
            run.build().purpose == "predict",
            bool(run.source.recipe),
        )


def _on_prepared_rows(run: Run) -> dict[str, Any]:
    """The run's options, less its members' recipes: the step gets rows that are prepared already."""
    members = run.options.get("members")
    if not isinstance(members, list):
        return run.options
    bare = [
        member | {"source": member["source"] | {"recipe": []}}
        if isinstance(member, dict) and member.get("source")
        else member
        for member in members
    ]
    return run.options | {"members": bare}


def _is_absent(answers: pd.Series, coded: Floats) -> pd.Series:
    """A word such as "NA" is no answer, unless the model has it as a class."""
    return answers.isna() | (answers.isin(NA_WORDS) & np.isnan(coded))


@dataclass
class Predicted(Learned):
    model: Model
    prefix: str
    has_target: bool  # whether a prediction can be set against the target
    takes_raw_rows: bool  # whether the model has the recipe in it, and so takes raw rows

    def transform(self, data: Dataset) -> Dataset:
        return self.replay(data, data)

    def replay(self, data: Dataset, raw: Dataset) -> Dataset:
        if not can_score(self.model, data):
            return data
        table, target = self.model.tabulate(raw if self.takes_raw_rows else data), self.model.target
        probabilities = [name for name in table if name.startswith("p_")]
        if self.has_target:
            predicted = target.encode(table["prediction"])
            known = target.name in data.fields
            actual = (
                target.encode(data.column(target.name)) if known else np.full(len(data), np.nan)
            )
            if probabilities:
                matrix = table[probabilities].to_numpy()
                table["confidence"] = matrix[np.arange(len(table)), predicted.astype(int)]
                absent = _is_absent(data.column(target.name), actual) if known else True
                table["correct"] = np.where(absent, np.nan, actual == predicted)
            elif not target.is_category:
                table["residual"] = actual - predicted
        return data.assign_all(
            [(self._field(data, name, column), column) for name, column in table.items()]
        )

    def _field(self, data: Dataset, output: str, values: pd.Series) -> Field:
        name, target = f"{self.prefix}_{output}", self.model.target
        if name in data.fields:
            raise InputError(f"There is a field called {name} already. Choose another prefix.")
        field = Field(name=name, level="nominal", role="none", caveat=FROM_MODEL)
        if output == "prediction" and target.is_category:
            pairs = zip(target.categories, target.labels, strict=True)
            whole = {code: label for code, label in pairs if len(str(code)) <= LONGEST_LABEL}
            return field.but(value_labels=whole | target.value_labels)
        if values.dtype.kind == "f":
            return field.but(level="flag" if output == "correct" else "continuous")
        return field.but(level=infer_field(name, values).level)

    def describe(self) -> Report:
        return Report(
            readings=[f"The fields that start with “{self.prefix}_” are not inputs until chosen."]
        )
