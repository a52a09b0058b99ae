"""Refuses a fit whose rows or predictions cannot be held, before it begins."""

import numpy as np

from analytics.base.cases import Cases
from analytics.base.method import Predictor
from analytics.compose.preparation.prepared_run import PreparedRun
from analytics.runtime.memory import FLOAT_BYTES, check_memory, check_result_size
from analytics.words import count

PREDICTION_FLOATS = 4  # a row's number, weight, actual value and predicted value


def check_predictions(prepared: PreparedRun) -> None:
    """The board keeps a probability of each class for each row."""
    if prepared.is_fold or not isinstance(method := prepared.method, Predictor):
        return
    cases = prepared.cases
    rows = _distinct_rows(cases, cases.validation, prepared.test)
    subject, advice = f"Predictions for {count(rows, 'row')}", "Use fewer rows."
    if cases.classes > 2:
        subject += f" and {cases.classes} classes"
        advice = f"Use fewer rows, or merge some classes of {cases.target.name}."
    check_result_size(rows * (PREDICTION_FLOATS + cases.classes) * FLOAT_BYTES, subject, advice)
    # Beside the table, its rows are coded once for the fit and again for their predictions.
    table = sum(prepared.raw.column(name).nbytes for name in prepared.raw.fields)
    floats = 2 * len(cases.inputs) + method.floats_to_predict(cases)
    subject = f"This model of {count(rows, 'row')} by {count(len(cases.inputs), 'input')}"
    check_memory(table + rows * floats * FLOAT_BYTES, subject)


def _distinct_rows(*parts: Cases | None) -> int:
    """Balancing may have copied some."""
    return sum(int(np.count_nonzero(np.bincount(part.ids))) for part in parts if part)
