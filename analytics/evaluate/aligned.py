"""Saved models lined up on the same rows, and the form of a question about them."""

from abc import abstractmethod
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import ClassVar, Literal

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.options import Options, option
from analytics.base.partition import PART_NAMES
from analytics.base.report import Notice, Report
from analytics.base.variable import numbers_of
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.charts import Line
from analytics.evaluate.metrics import metrics_for
from analytics.evaluate.predictions import Predictions
from analytics.words import count, listed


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
    contenders: Sequence[ComparedModel]
    part: str | None = None  # by default, the part that the models are judged by
    positive: str | None = None
    file: str = ""  # the name of the file that the `later` predictions are for
    table: Callable[[], Dataset] | None = None  # the rows' own fields, read only if needed

    @cached_property
    def alike(self) -> list[ComparedModel]:
        """The largest group of models that were judged on the same rows."""
        group = commonest([it.judged_on for it in self.contenders])
        return [it for it in self.contenders if it.judged_on == group]

    @property
    def notices(self) -> list[Notice]:
        first = self.alike[0]
        if not (others := [it.name for it in self.contenders if it.judged_on != first.judged_on]):
            return []
        text = (
            f"{listed(others)} and {first.name} were not judged on the same rows: their data, target, "
            "partition or row selection differ. Their figures are not comparable, so the charts leave "
            f"out {listed(others)}. Refit with the same settings to compare them."
        )
        return [Notice(text=text, warning=True)]

    @cached_property
    def judged(self) -> str:
        """The part in use, or "later" for another file."""
        saved = self.alike[0].predictions
        parts = saved.part_names if saved else ["test"]
        return "later" if self.file else self.part if self.part in parts else parts[-1]

    @property
    def rows_name(self) -> str:
        return f"rows of {self.file}" if self.file else f"{PART_NAMES[self.judged].lower()} rows"

    def focused(self, predictions: Predictions) -> Predictions:
        """With the class of interest that the whole bench shares."""
        first = self.alike[0].predictions
        label = self.positive or (first.classes[first.positive] if first and first.classes else "")
        if label not in predictions.classes:
            return predictions
        return predictions.but(positive=predictions.classes.index(label))

    @cached_property
    def lines(self) -> list[Line]:
        """Each comparable model's predictions for the rows that they all have."""
        own = [
            Line(it.name, it.colour, self.focused(it.later or it.predictions.part(self.judged)))
            for it in self.alike
            if it.predictions
        ]
        if all(np.array_equal(it.predictions.rows, own[0].predictions.rows) for it in own):
            return own
        shared = reduce(np.intersect1d, (it.predictions.rows for it in own))
        if not len(shared):
            raise InputError(f"These models have none of the {self.rows_name} in common.")
        return [
            it._replace(predictions=it.predictions.take(np.isin(it.predictions.rows, shared)))
            for it in own
        ]

    def ranked(self, metric: str) -> list[Line]:
        """The best first."""
        measure, _, better = metrics_for(self.lines[0].predictions)[metric]
        figures = np.array([measure(line.predictions) for line in self.lines])
        order = np.argsort(figures if better == "lower" else -figures, kind="stable")
        return [self.lines[place] for place in order]

    def fields(self) -> Dataset:
        """The table's rows, in step with the predictions."""
        assert self.table
        data = self.table()
        return data.take(data.frame.index.get_indexer(self.lines[0].predictions.rows))


class Question(Options):
    """One tab of the board. Its options become a live form."""

    title: ClassVar[str]
    least_models: ClassVar[int] = 1
    needs: ClassVar[Literal["", "predictions", "classes", "numbers"]] = "predictions"

    @abstractmethod
    def answer(self, bench: AlignedModels) -> Report: ...


class Stakes(Options):
    """What it costs to act on a row, and what a hit brings in."""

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
        """The cost and the revenue, fixed or for each row. `table` gives these rows' fields."""
        found: list[Floats | float] = [self.cost, self.revenue]
        needed = (True, rows.actual == rows.positive)  # only a hit has a revenue
        for place, name in enumerate((self.cost_field, self.revenue_field)):
            if name:
                values = np.where(needed[place], numbers_of(table().column(name), name), 0)
                if gaps := int((~np.isfinite(values)).sum()):
                    raise InputError(
                        f"{name} is missing or infinite in {count(gaps, 'row')}. "
                        "Fill it in, or use a fixed amount."
                    )
                found[place] = values
        return found
