"""Interventions: sudden events that the user names, or outliers found as by Chen and Liu (1993)."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.methods.forecasting.arima import ArimaFit, Orders, Regressors
from analytics.methods.forecasting.history import MAX_STEPS
from analytics.methods.forecasting.orders import fit_arima
from analytics.methods.forecasting.recursions import unfilter
from analytics.methods.forecasting.time_axis.axis import TimeAxis

# The share of an event's effect that is left one period later.
DECAY = {"Additive outlier": 0.0, "Level shift": 1.0, "Transient": 0.7, "Pulse": 0.0, "Step": 1.0}
DETECTED = ("Additive outlier", "Level shift", "Transient")
MAX_OUTLIERS = 12


class Intervention(NamedTuple):
    kind: str
    position: int

    def name(self, axis: TimeAxis) -> str:
        return f"{self.kind}, {axis.label(self.position)}"

    def regressor(self, length: int) -> Floats:
        since = np.arange(length + MAX_STEPS) - self.position
        return np.where(since >= 0, DECAY[self.kind] ** since.clip(0, 1_000), 0.0)


def with_outliers(
    search: Callable[[Regressors], ArimaFit], given: Regressors, axis: TimeAxis
) -> tuple[ArimaFit, list[Intervention]]:
    """Add the strongest outlier and refit until none stands out; then choose the orders afresh.

    An outlier can mislead the first choice of orders, so the whole is done twice.
    """
    fit = search(given)
    y, period = fit.data.y, fit.data.period
    critical_t = float(np.interp(len(y), [50, 450, 100_000], [3.5, 4, 5]))
    events: list[Intervention] = []

    def regressors() -> Regressors:
        return given | {event.name(axis): event.regressor(len(y)) for event in events}

    def refit(orders: Orders) -> ArimaFit:
        return fit_arima(y, period, regressors(), orders[:3], orders[3:6], orders.constant)

    for _ in range(2):
        before = len(events)
        while len(events) < min(MAX_OUTLIERS, (len(fit.data.w) - fit.n_arma - len(given)) // 8):
            t_value, event = _strongest(fit, events)
            if t_value < critical_t:
                break
            events.append(event)
            fit = refit(fit.orders)
        if len(events) > before:
            fit = search(regressors())
    while events:  # one that later outliers explain is dropped
        found = fit.parameters()
        t_values = [abs(np.divide(*found.get(event.name(axis), (0, 1)))) for event in events]
        if min(t_values) >= critical_t:
            break
        events.pop(int(np.argmin(t_values)))
        fit = refit(fit.orders) if events else search(given)
    return fit, sorted(events, key=lambda event: event.position)


def _strongest(fit: ArimaFit, known: list[Intervention]) -> tuple[float, Intervention]:
    """The t statistic of the event whose trace best matches the residuals, and that event."""
    (ar, ma, differences), y = fit.polynomials(), fit.data.y
    errors = (y - fit.fitted()) / fit.data.scale
    lost = int(np.isnan(errors).sum())
    sigma = 1.483 * np.nanmedian(np.abs(errors - np.nanmedian(errors)))  # unmoved by outliers
    sigma = max(sigma, 0.6 * np.nanstd(errors), 1e-9)
    t_values = np.zeros((len(DETECTED), len(y)))
    numerator = np.convolve(ar, differences)

    def trace(values: Floats, kind: str) -> Floats:
        """What an event of this kind, of these sizes in each period, leaves in the residuals."""
        denominator = np.convolve(ma, [1, -DECAY[kind]])
        return unfilter(denominator, np.convolve(numerator, values)[: len(y)], 0)

    for row, kind in enumerate(DETECTED):
        matches = trace(np.nan_to_num(errors)[::-1], kind)[::-1]
        energy = np.cumsum(trace(np.eye(1, len(y))[0], kind) ** 2)[::-1]
        t_values[row] = np.abs(matches) / (sigma * np.sqrt(energy))
    t_values[1:, [0, -1]] = 0  # at either end the three kinds cannot be told apart
    t_values[1:, :lost] = 0
    t_values[:, [event.position for event in known]] = 0
    row, position = divmod(int(t_values.argmax()), len(y))
    return float(t_values[row, position]), Intervention(DETECTED[row], position)
