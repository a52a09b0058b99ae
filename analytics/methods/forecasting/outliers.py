"""Sudden events: those that the user names, and those found as Chen and Liu (1993) describe."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.methods.forecasting.arima import ArimaFit, Regressors
from analytics.methods.forecasting.history import MOST_STEPS
from analytics.methods.forecasting.orders import fit_arima
from analytics.methods.forecasting.recursions import undo
from analytics.methods.forecasting.time_axis.axis import TimeAxis

# The share of an event's effect that is left one period later.
LASTING = {"Additive outlier": 0.0, "Level shift": 1.0, "Transient": 0.7, "Pulse": 0.0, "Step": 1.0}
DETECTED = ("Additive outlier", "Level shift", "Transient")
MOST_OUTLIERS = 12


class Intervention(NamedTuple):
    kind: str
    place: int

    def name(self, axis: TimeAxis) -> str:
        return f"{self.kind}, {axis.label(self.place)}"

    def shape(self, length: int) -> Floats:
        since = np.arange(length + MOST_STEPS) - self.place
        return np.where(since >= 0, LASTING[self.kind] ** since.clip(0, 1_000), 0.0)


def with_outliers(
    search: Callable[[Regressors], ArimaFit], given: Regressors, axis: TimeAxis
) -> tuple[ArimaFit, list[Intervention]]:
    """Add the plainest outlier and refit until none stands out; then choose the orders afresh.

    An outlier can mislead the first choice of orders, so the whole is done twice.
    """
    fit = search(given)
    y, period = fit.data.y, fit.data.period
    limit = float(np.interp(len(y), [50, 450, 100_000], [3.5, 4, 5]))
    events: list[Intervention] = []

    def regressors() -> Regressors:
        return given | {event.name(axis): event.shape(len(y)) for event in events}

    def refit(like: ArimaFit) -> ArimaFit:
        p, d, q, ar, seasonal_d, ma, constant = like.orders
        return fit_arima(y, period, regressors(), (p, d, q), (ar, seasonal_d, ma), constant)

    for _ in range(2):
        before = len(events)
        while len(events) < min(MOST_OUTLIERS, (len(fit.data.w) - fit.dynamics - len(given)) // 8):
            size, event = _plainest(fit, events)
            if size < limit:
                break
            events.append(event)
            fit = refit(fit)
        if len(events) > before:
            fit = search(regressors())
    while events:  # one that later outliers explain is dropped
        found = fit.parameters()
        sizes = [abs(np.divide(*found.get(it.name(axis), (0, 1)))) for it in events]
        if min(sizes) >= limit:
            break
        events.pop(int(np.argmin(sizes)))
        fit = refit(fit) if events else search(given)
    return fit, sorted(events, key=lambda event: event.place)


def _plainest(fit: ArimaFit, known: list[Intervention]) -> tuple[float, Intervention]:
    """The event whose trace best matches the residuals, with its t statistic."""
    (ar, ma, differences), y = fit.polynomials(), fit.data.y
    errors = (y - fit.fitted()) / fit.data.unit
    lost = int(np.isnan(errors).sum())
    spread = 1.483 * np.nanmedian(np.abs(errors - np.nanmedian(errors)))  # unmoved by outliers
    spread = max(spread, 0.6 * np.nanstd(errors), 1e-9)
    sizes = np.zeros((len(DETECTED), len(y)))
    for row, kind in enumerate(DETECTED):
        below = np.convolve(ma, [1, -LASTING[kind]])

        def traced(values: Floats, below: Floats = below) -> Floats:
            return undo(below, np.convolve(np.convolve(ar, differences), values)[: len(y)], 0)

        matches = traced(np.nan_to_num(errors)[::-1])[::-1]
        energy = np.cumsum(traced(np.eye(1, len(y))[0]) ** 2)[::-1]
        sizes[row] = np.abs(matches) / (spread * np.sqrt(energy))
    sizes[1:, [0, -1]] = 0  # at either end the three kinds cannot be told apart
    sizes[1:, :lost] = 0
    sizes[:, [event.place for event in known]] = 0
    row, place = divmod(int(sizes.argmax()), len(y))
    return float(sizes[row, place]), Intervention(DETECTED[row], place)
