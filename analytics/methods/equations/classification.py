"""Classification tables, for the equations that predict classes."""

import numpy as np

from analytics.arrays import Floats
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.base.report import Table
from analytics.errors import InputError
from analytics.evaluate.predictions import Predictions
from analytics.methods.terms.terms import Terms


def check_classes(cases: Cases) -> None:
    totals = np.bincount(cases.y, minlength=cases.classes)
    if not totals.all():
        raise InputError(
            f"No usable row has {cases.target.name} = {cases.target.labels[totals.argmin()]}. "
            "Fill in missing inputs, or merge that class with another."
        )


def classified(model: Model, cases: Cases, probabilities: Floats) -> Predictions:
    """The model's decisions, were these its probabilities (rows by classes)."""
    return Predictions(
        target=cases.target.name,
        classes=cases.target.labels,
        positive=cases.positive,
        rows=cases.ids,
        parts=np.zeros(len(cases), np.int64),
        weights=cases.weights,
        actual=cases.y,
        predicted=model.classify(probabilities),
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
