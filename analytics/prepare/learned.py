"""What steps give back: a report of what they learned, and changes to single columns."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics.base.report import Block, Notice, Report, Table
from analytics.base.step import Learned
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import Field
from analytics.prepare.columns import PREPARED, can_score, retire


@dataclass(frozen=True)
class LearnedStep(Learned):
    """A step whose report was written as it learned."""

    report: Report

    def describe(self) -> Report:
        return self.report


@dataclass(frozen=True)
class ColumnChange(ABC):
    """Makes `field` from the column `source`. SQL and PMML are written from the subclasses."""

    source: str
    field: Field

    @abstractmethod
    def apply(self, column: pd.Series) -> Any: ...


@dataclass(frozen=True)
class ColumnChanges(LearnedStep):
    """Changes made column by column, passing over any column that rows to be scored lack."""

    changes: Sequence[ColumnChange]
    retired: Sequence[str] = ()  # inputs that the new fields take over from

    def transform(self, data: Dataset) -> Dataset:
        changes = (change for change in self.changes if change.source in data.fields)
        columns = [(change.field, change.apply(data.column(change.source))) for change in changes]
        return retire(data.assign_all(columns), self.retired, PREPARED)


@dataclass(frozen=True)
class ModelFields(Learned, ABC):
    """Adds a fitted model's outputs as fields, unless the rows lack one of its inputs."""

    model: Any
    fields: Sequence[Field]

    @abstractmethod
    def outputs(self, data: Dataset) -> Iterable[Any]:
        """A column for each of the `fields`."""

    def transform(self, data: Dataset) -> Dataset:
        if not can_score(self.model, data):
            return data
        return data.assign_all(list(zip(self.fields, self.outputs(data), strict=True)))

    def describe(self) -> Report:
        return self.model.report


def warning(text: str) -> Notice:
    return Notice(text=text, warning=True)


def table(title: str, columns: Sequence[str], rows: Any, **settings: Any) -> Table:
    return Table(title=title, columns=list(columns), rows=list(rows), headers=1, **settings)


def step_report(reading: str, *blocks: Block, notices: Sequence[Notice] = ()) -> Report:
    return Report(readings=[reading], notices=list(notices), sections={"Details": list(blocks)})
