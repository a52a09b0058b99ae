"""Saved models lined up on the same rows, and the form of a question about them."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats, Mask
from analytics.base.options import Options, option
from analytics.base.partition import PART_NAMES
from analytics.base.report import Block, Notice, Report
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.charts import Line
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count, listed_names


@dataclass(frozen=True)
class ComparedModel:
    name: str
    colour: int
    settings: dict[str, str]
    report: Report
    predictions: Predictions | None
    judged_on: str  # equal for models that share their data, target and held-out rows
    later: Predictions | None = None  # on another file, when the board is asked about one
    importance: pd.Series | None = None  # by input, when the board is asked for it


def commonest(judged_on: Sequence[str]) -> str:
    return Counter(judged_on).most_common(1)[0][0]


@dataclass(frozen=True)
class AlignedModels:
    """Several models, and the rows and class on which to compare them."""

    models: Sequence[ComparedModel]
    part: str | None = None  # by default, the part that the models are judged by
    positive: str | None = None
    file: str = ""  # the name of the file that the `later` predictions are for
    table: Callable[[], Dataset] | None = None  # the rows' own fields, read only if needed

    @cached_property
    def comparable(self) -> list[ComparedModel]:
        """The largest group of models that were judged on the same rows."""
        group = commonest([model.judged_on for model in self.models])
        return [model for model in self.models if model.judged_on == group]

    @property
    def notices(self) -> list[Notice]:
        first = self.comparable[0]
        others = [model.name for model in self.models if model.judged_on != first.judged_on]
        if not others:
            return []
        text = (
            f"{listed_names([*others, first.name])} were not judged on the same rows: their data, target, "
            "partition or row selection differ. Their figures are not comparable, so the charts leave "
            f"out {listed_names(others)}. Refit with the same settings to compare them."
        )
        return [Notice(text=text, warning=True)]

    @cached_property
    def judged(self) -> str:
        """The part in use, or "later" for another file."""
        saved = [model.predictions.part_names for model in self.comparable if model.predictions]
        parts = [part for part in PART_NAMES if all(part in own for own in saved)]
        return "later" if self.file else self.part if self.part in parts else parts[-1]

    @property
    def rows_name(self) -> str:
        return f"rows of {self.file}" if self.file else f"{PART_NAMES[self.judged].lower()} rows"

    def with_positive(self, predictions: Predictions) -> Predictions:
        """With the class of interest that all the models share."""
        first = self.comparable[0].predictions
        label = self.positive or (first.positive_class if first and first.classes else "")
        if label not in predictions.classes:
            return predictions
        return predictions.but(positive=predictions.classes.index(label))

    @cached_property
    def lines(self) -> list[Line]:
        """Each comparable model's predictions for the rows that they all have."""
        lines = []
        for model in self.comparable:
            if model.predictions:
                predictions = model.later or model.predictions.part(self.judged)
                lines.append(Line(model.name, model.colour, self.with_positive(predictions)))
        rows = [line.predictions.rows for line in lines]
        if all(np.array_equal(own, rows[0]) for own in rows):
            return lines
        if not len(shared := reduce(np.intersect1d, rows)):
            raise InputError(f"These models have none of the {self.rows_name} in common.")
        return [
            Line(name, colour, own.take(np.isin(own.rows, shared))) for name, colour, own in lines
        ]

    @property
    def rows(self) -> Predictions:
        """The first model's, for what all share: the classes, weights and actual values."""
        return self.lines[0].predictions

    def ranked(self, metric: str) -> list[Line]:
        """The lines, with the best by this metric first."""
        measure, _, better = metrics_for(self.rows)[metric]
        figures = np.array([measure(line.predictions) for line in self.lines])
        order = np.argsort(figures if better == "lower" else -figures, kind="stable")
        return [self.lines[index] for index in order]

    def fields(self) -> Dataset:
        """The table's rows, in step with the predictions."""
        assert self.table
        data = self.table()
        return data.take(data.frame.index.get_indexer(self.rows.rows))


class BoardQuestion(Options):
    """One tab of the board. Its options become a live form."""

    title: ClassVar[str]
    min_models: ClassVar[int] = 1
    needs: ClassVar[Literal["", "predictions", "classes", "numbers"]] = "predictions"

    @abstractmethod
    def answer(self, aligned: AlignedModels) -> Report: ...

    def report(self, *blocks: Block, readings: Sequence[str] = ()) -> Report:
        return Report(readings=list(readings), sections={self.title: list(blocks)})


class CostAndRevenue(Options):
    """What it costs to act on a row, and what a true positive brings in."""

    cost: float = option(5, "Cost", "Paid for every row that you act on.", ge=0, expert=True)
    revenue: float = option(
        10, "Revenue", "Earned when that row is in the class.", ge=0, expert=True
    )
    cost_field: str | None = option(
        None,
        "Cost from",
        "A field that gives each row its own cost.",
        widget="field",
        levels=("continuous",),
        blank="the fixed cost",
        expert=True,
    )
    revenue_field: str | None = option(
        None,
        "Revenue from",
        "A field that gives each row its own revenue.",
        widget="field",
        levels=("continuous",),
        blank="the fixed revenue",
        expert=True,
    )

    def amounts(self, rows: Predictions, table: Callable[[], Dataset]) -> list[Floats | float]:
        """For rows whose class is known, of which only the positive ones have a revenue."""
        return self.amounts_for(table, earns=rows.actual == rows.positive)

    def amounts_for(
        self, table: Callable[[], Dataset], earns: Mask | bool = True
    ) -> list[Floats | float]:
        """The cost and the revenue, fixed or for each row. `table` gives the rows' fields."""
        amounts: list[Floats | float] = [self.cost, self.revenue]
        needed = (True, earns)
        for index, name in enumerate((self.cost_field, self.revenue_field)):
            if name:
                values = np.where(needed[index], numbers_of(table().column(name), name), 0)
                if missing := int((~np.isfinite(values)).sum()):
                    raise InputError(
                        f"{name} is missing or infinite in {count(missing, 'row')}. "
                        "Fill it in, or use a fixed amount."
                    )
                amounts[index] = values
        return amounts
