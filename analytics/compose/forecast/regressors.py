"""What may explain a series besides its own past: inputs at their lags, and events."""

from collections.abc import Mapping, Sequence

import numpy as np

from analytics.arrays import Floats
from analytics.base.variable import Variable
from analytics.compose.forecast.options import InputOptions, SeriesOptions
from analytics.errors import InputError
from analytics.methods.forecasting.arima import Regressors
from analytics.methods.forecasting.history import History, extended, input_columns, lagged
from analytics.methods.forecasting.outliers import Intervention
from analytics.methods.typed import quantity_of
from analytics.numerals import read_numbers
from analytics.words import listed

MOST_REGRESSORS = 60


def typed_future(
    method: SeriesOptions, inputs: Sequence[Variable], history: History
) -> dict[str, Floats]:
    """The future values that the user gave, coded as the inputs are."""
    variables = {variable.name: variable for variable in inputs}
    columns: dict[str, Floats] = {}
    for name, typed in getattr(method, "future", {}).items():
        if name not in variables:
            raise InputError(f"Future values are given for {name}, which is not an input.")
        variable, values = variables[name], typed if isinstance(typed, tuple) else [typed]
        if variable.is_category:
            coded = np.array([variable.place(value) for value in values], np.float64)
        else:
            text, title = "; ".join(map(str, values)), f"Each future value of {name}"
            are_numbers = all(isinstance(value, float) for value in values)
            quantity = quantity_of(history.inputs.get(name))
            coded = np.array(values if are_numbers else read_numbers(text, title, quantity))
        columns |= input_columns(variable, coded)
    return columns


def regressors_of(
    method: InputOptions, history: History, future: Mapping[str, Floats]
) -> tuple[History, Regressors, list[str]]:
    """The lagged inputs and the events, with remarks. The history loses what the lags use up."""
    lags, known = sorted(set(method.lags)) or [0], len(history)
    if len(history.inputs) * len(lags) + len(method.pulses + method.steps) > MOST_REGRESSORS:
        raise InputError(
            f"The inputs, lags and events make over {MOST_REGRESSORS} terms. Use fewer."
        )
    inputs, guessed, remarks = {}, [], []
    for name, values in history.inputs.items():
        if np.isnan(values[:known]).all():
            raise InputError(f"{name} has no values while {history.name} does. Leave it out.")
        typed = future.get(name, np.empty(0))
        inputs[name] = extended(values, known, typed.tolist(), method.future_rule)
        if max(len(typed), np.isfinite(values[known:]).sum()) < method.horizon - lags[0]:
            guessed.append(name)
    if gappy := [name for name, column in history.inputs.items() if np.isnan(column[:known]).any()]:
        remarks.append(f"Gaps in {listed(gappy)} were filled by interpolation.")
    if guessed:
        remarks.append(
            f"Where the future of {listed(guessed)} is not given, the forecast assumes its "
            f"{method.future_rule} value. Type others under “Future inputs”."
        )
    regressors: Regressors = {}
    if inputs:
        history = history.span(lags[-1])
        skipped = known - len(history) - lags[-1]
        regressors = {name: column[skipped:] for name, column in lagged(inputs, lags).items()}
    for kind, dates in (("Pulse", method.pulses), ("Step", method.steps)):
        for event in (Intervention(kind, history.axis.place(date)) for date in dates):
            name = event.name(history.axis)
            if 0 <= event.place < len(history):
                regressors[name] = event.shape(len(history))
            else:
                remarks.append(f"“{name}” is outside the periods modelled, so it is left out.")
    return history, regressors, remarks
