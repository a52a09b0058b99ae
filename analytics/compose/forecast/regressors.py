"""What may explain a series besides its own past: inputs at their lags, and events."""

from collections.abc import Mapping, Sequence
from itertools import product

import numpy as np

from analytics.arrays import Floats
from analytics.base.variable import Variable
from analytics.compose.forecast.options import InputOptions, SeriesOptions
from analytics.errors import InputError
from analytics.methods.forecasting.arima import Regressors
from analytics.methods.forecasting.history import MAX_STEPS, History, fill_missing, input_columns
from analytics.methods.forecasting.outliers import Intervention
from analytics.methods.typed_values import quantity_of
from analytics.numerals import read_numbers
from analytics.words import listed

MAX_TERMS = 60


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
            coded = np.array([variable.index_of(value) for value in values], np.float64)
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
    if len(history.inputs) * len(lags) + len(method.pulses + method.steps) > MAX_TERMS:
        raise InputError(f"The inputs, lags and events make over {MAX_TERMS} terms. Use fewer.")
    inputs, guessed, incomplete, remarks = {}, [], [], []
    for name, values in history.inputs.items():
        if np.isnan(values[:known]).all():
            raise InputError(f"{name} has no values while {history.name} does. Leave it out.")
        if np.isnan(values[:known]).any():
            incomplete.append(name)
        typed = future.get(name, np.empty(0))
        inputs[name] = _extend(values, known, typed, method.future_rule)
        if max(len(typed), np.isfinite(values[known:]).sum()) < method.horizon - lags[0]:
            guessed.append(name)
    if incomplete:
        remarks.append(f"Gaps in {listed(incomplete)} were filled by interpolation.")
    if guessed:
        remarks.append(
            f"Where the future of {listed(guessed)} is not given, the forecast assumes its "
            f"{method.future_rule} value. Type others under “Future inputs”."
        )
    regressors: Regressors = {}
    if inputs:
        history = history.span(lags[-1])
        start = known - len(history)
        for (name, values), lag in product(inputs.items(), lags):
            regressors[f"{name}, lag {lag}"] = values[start - lag : len(values) - lag]
    for kind, dates in (("Pulse", method.pulses), ("Step", method.steps)):
        for event in (Intervention(kind, history.axis.position_of(date)) for date in dates):
            name = event.name(history.axis)
            if 0 <= event.position < len(history):
                regressors[name] = event.regressor(len(history))
            else:
                remarks.append(f"“{name}” is outside the periods modelled, so it is left out.")
    return history, regressors, remarks


def _extend(values: Floats, known: int, typed: Floats, rule: str) -> Floats:
    """An input's past, then its future: what was typed, else what the file holds, else by `rule`."""
    past, future = fill_missing(values[:known], "interpolate"), np.full(MAX_STEPS, np.nan)
    for source in (values[known:], typed):
        future[: len(source)] = source[:MAX_STEPS]
    both = np.append(past, future)
    if rule == "mean":
        return np.nan_to_num(both, nan=past.mean())
    return fill_missing(both, "previous")
