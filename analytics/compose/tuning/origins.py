"""A forecast's folds are rolling origins: it learns up to each, and is scored on what follows.

The periods that the Run holds out take no part. The origins divide the later half, at most, of the rest.
"""

import numpy as np

from analytics.arrays import Floats
from analytics.compose.forecast.procedure import Forecasting
from analytics.compose.run import Run
from analytics.compose.tuning.scores import FoldScores, Scores
from analytics.dataset.dataset import Dataset
from analytics.errors import InputError
from analytics.methods.forecasting.forecaster import accuracy
from analytics.words import listed

MIN_PERIODS = 8  # to learn from


def score_origin(run: Run, shared: Run, data: Dataset, index: int, count: int) -> FoldScores:
    """The errors of every series together. `shared` is a Run whose series are those of `run`."""
    method, reader = run.build(), shared.build()
    assert isinstance(method, Forecasting) and isinstance(reader, Forecasting)
    builder, fits, forecasts, short = reader.builder(shared, data), [], [], []
    for series_id in builder.rows.series_ids:
        history, _ = builder.history(series_id)
        periods = len(history) - method.periods_held_out(history)
        steps = max(1, min(method.horizon, periods // (2 * count)))
        if periods - count * steps < MIN_PERIODS:
            short.append(series_id.name)
            continue
        origin = periods - (count - index) * steps
        own = method.for_series(series_id)
        model, actual = own.fit_until(run, data, builder, series_id, history, origin)
        fits.append((model.history.y, model.fitted()))
        forecasts.append((actual[:steps], model.forecast(steps)["forecast"].to_numpy()))
    if not fits:
        raise InputError(f"There are too few periods for {count} origins. Use fewer folds.")
    warning = f"Too short to take part: {listed(short)}." if short else ""
    rows = sum(len(y) for y, _ in fits)
    return FoldScores(_errors(fits), _errors(forecasts), {}, rows, warning)


def _errors(pairs: list[tuple[Floats, Floats]]) -> Scores:
    actual, predicted = map(np.concatenate, zip(*pairs, strict=True))
    return accuracy(actual, predicted, 0) if np.isfinite(actual - predicted).any() else {}
