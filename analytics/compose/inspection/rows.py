"""The rows on which a model is inspected, and the values that a field is tried at."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.method import Method, Probe
from analytics.base.model import Model
from analytics.base.variable import Variable
from analytics.dataset.dataset import Dataset
from analytics.dataset.fields import TargetKind
from analytics.errors import InputError

MAX_CATEGORIES = 20


class AnyModelProbe(Probe):
    @classmethod
    def applies(cls, method: Method, kind: TargetKind | None) -> bool:
        return method.purpose == "predict"


@dataclass(frozen=True)
class InspectedRows:
    model: Model
    cases: Cases
    raw: Dataset  # the same rows before the recipe
    part: str

    @classmethod
    def of(cls, model: Model, data: Dataset, max_rows: int) -> Self:
        """Held-out rows if there are any, and a seeded sample of them past `max_rows`."""
        parts = {
            "test": model.test,
            "validation": model.training.validation,
            "training": model.training,
        }
        part, cases = next((name, rows) for name, rows in parts.items() if rows)
        if len(cases) > max_rows:
            cases = cases.take(
                np.sort(np.random.default_rng(0).choice(len(cases), max_rows, replace=False))
            )
        raw = data.take(cases.ids)
        for step in model.recipe.steps:
            raw = step.with_past(raw)
        return cls(model, cases, raw, part)

    @property
    def fields(self) -> list[str]:
        """The original fields that may reach the model."""
        names = [variable.name for variable in self.model.inputs]
        if self.model.recipe.steps or not set(names) <= set(self.raw.fields):
            return [name for name in self.raw.fields if name != self.model.target.name]
        return names

    def estimate_with(self, changes: dict[str, Any]) -> Floats:
        """Copies by rows (by classes): the estimates with some columns replaced, a copy after another."""
        copies = len(next(iter(changes.values()))) // len(self.raw)
        rows = self.raw.take(np.tile(np.arange(len(self.raw)), copies))
        for name, values in changes.items():
            rows.frame[name] = values
        estimates = self.model.corrected(self.model.estimate_rows(rows))
        return estimates.reshape(copies, len(self.raw), *estimates.shape[1:])

    def field(self, name: str) -> str:
        if name not in self.raw.fields:
            raise InputError(f"{name} is made by the recipe. Choose a field that it is made from.")
        if name == self.model.target.name:
            raise InputError(f"{name} is the target. Choose an input.")
        if self.is_free_text(name):
            raise InputError(
                f"{name} is free text, which has no range to try. Its step on the Prepare page "
                "shows which words mark the target."
            )
        return name

    def is_free_text(self, name: str) -> bool:
        is_input = any(own.name == name for own in self.model.inputs)
        return self.raw.field(name).level == "text" and not is_input

    def variable(self, name: str) -> Variable:
        known = (
            own for own in self.model.inputs if own.name == name and not self.model.recipe.steps
        )
        return next(known, None) or Variable.learn(self.raw.field(name), self.raw.column(name))

    def grid(self, name: str, steps: int) -> tuple[Any, list[Any]]:
        """Values that span the field, and how an axis shows them."""
        column, variable = self.raw.column(name).dropna(), self.variable(name)
        if column.empty:
            raise InputError(f"{name} has no values in the {self.part} rows. Choose another field.")
        if column.dtype.kind == "M" and not variable.is_category:
            dates = pd.date_range(column.min(), column.max(), steps)
            return dates.array, list(dates)
        values = variable.encode(column)
        values = values[np.isfinite(values)]
        if variable.is_category:
            counts = np.bincount(values.astype(np.intp), minlength=len(variable.labels))
            kept = np.sort(np.argsort(-counts, kind="stable")[:MAX_CATEGORIES])
            return pd.Index(variable.categories).take(kept).array, [
                variable.labels[code] for code in kept
            ]
        grid = np.unique(values)
        if len(grid) > steps:
            grid = np.linspace(np.quantile(values, 0.01), np.quantile(values, 0.99), steps)
        return grid, list(grid)
