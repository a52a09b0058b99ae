"""Classification tables, and the cut-off that turns a probability into a decision."""

from dataclasses import replace

import numpy as np
import pandas as pd

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.method import Probe
from analytics.base.options import option
from analytics.base.report import Block, Chart, Series, Table, Text
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.evaluate.charts import confusion_table
from analytics.evaluate.curves import Ranking
from analytics.evaluate.predictions import Predictions
from analytics.methods.equations.model import EquationModel
from analytics.methods.terms.terms import Terms
from analytics.words import percent


def check_classes(cases: Cases) -> None:
    totals = np.bincount(cases.y, minlength=cases.classes)
    if not totals.all():
        raise InputError(
            f"No usable row has {cases.target.name} = {cases.target.labels[totals.argmin()]}. "
            "Fill in missing inputs, or merge that class with another."
        )


def classified(cases: Cases, probabilities: Floats) -> Predictions:
    """Predict each row's likeliest class, from probabilities that are rows by classes."""
    return Predictions(
        target=cases.target.name,
        classes=cases.target.labels,
        positive=cases.positive,
        rows=cases.ids,
        parts=np.zeros(len(cases), np.int64),
        weights=cases.weights,
        actual=cases.y,
        predicted=probabilities.argmax(axis=1),
        probabilities=probabilities,
    )


def case_summary(terms: Terms) -> Table:
    """How many training rows are in each class, and in each category of the model's inputs."""
    cases, rows = terms.cases, []
    fields = [(cases.target, cases.y), *((cases.inputs[i], cases.x[:, i]) for i in terms.inputs)]
    for variable, values in fields:
        if variable.is_category:
            known = ~np.isnan(values)
            codes = values[known].astype(np.intp)
            counts = np.bincount(codes, cases.weights[known], len(variable.labels))
            for label, size in zip(variable.labels, counts, strict=True):
                rows.append((variable.name, label, size, size / cases.weights.sum()))
    columns = ["Field", "Category", "Rows", "Share"]
    return Table(
        title="Case summary", columns=columns, rows=rows, headers=2, formats={"Share": "percent"}
    )


class MoveCutoff(Probe):
    """A row is called positive when its probability reaches the cut-off. The model stays the same."""

    title = "Move the cut-off"

    cutoff: float = option(
        0.5,
        "Cut-off",
        "Lower it to find more of the positive class, at the price of more false alarms.",
        ge=0,
        le=1,
        step=0.01,
        widget="slider",
    )

    def answer(self, model: EquationModel, data: Dataset) -> list[Block]:
        parts = {
            "validation": model.training.validation,
            "test": model.test,
            "training": model.terms.cases,
        }
        judged = {name: self._decide(model, rows) for name, rows in parts.items() if rows}
        part, first = next(iter(judged.items()))
        rates = _rates(Ranking.of(first, 1), np.array([self.cutoff, *np.linspace(0, 1, 101)]))
        now, curves = rates.iloc[0].dropna(), rates.iloc[1:]
        figures = ", ".join(f"{name.lower()} {percent(now[name])}" for name in now.index)
        lines = [Series(name=name, x=curves.index, y=curves[name]) for name in curves.columns]
        cutoff = np.format_float_positional(self.cutoff, min_digits=2)
        return [
            Text(text=f"Finding “{first.classes[1]}” in the {part} rows at {cutoff}: {figures}."),
            Chart(
                title=f"Every cut-off, {part} rows",
                x_title="Cut-off",
                series=[*lines, Series(x=[self.cutoff] * 2, y=[0, 1], guide=True)],
                percent="y",
            ),
            *(confusion_table(f"Classification, {name} rows", judged[name]) for name in judged),
        ]

    def _decide(self, model: EquationModel, rows: Cases) -> Predictions:
        """Classify the rows at the cut-off, as the positive class or any other."""
        labels, p = rows.target.labels, model.estimate(rows.x)[:, rows.positive]
        other = labels[1 - rows.positive] if len(labels) == 2 else f"not {labels[rows.positive]}"
        return replace(
            classified(rows, np.column_stack([1 - p, p])),
            classes=(other, labels[rows.positive]),
            positive=1,
            actual=(rows.y == rows.positive).astype(np.int64),
            predicted=(p >= self.cutoff).astype(np.int64),
        )


def _rates(ranking: Ranking, cutoffs: Floats) -> pd.DataFrame:
    counts = pd.DataFrame([np.ravel(ranking.confusion_at(cutoff)) for cutoff in cutoffs], cutoffs)
    tp, fn, fp, tn = (counts[cell] for cell in counts)
    accuracy = (tp + tn) / (tp + fn + fp + tn)
    rates = {"Sensitivity": tp / (tp + fn), "Specificity": tn / (tn + fp), "Accuracy": accuracy}
    return pd.DataFrame(rates)
