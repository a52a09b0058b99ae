"""Chooses an ARIMA model's orders, after Hyndman and Khandakar (2008)."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.methods.forecasting.arima import ArimaFit, Differenced, Orders, Regressors
from analytics.methods.forecasting.patterns import difference, kpss_rejects, seasonal_strength
from analytics.methods.forecasting.recursions import from_partials

Triple = tuple[int, int, int]

STRONG_SEASON = 0.64
MAX_TERMS, MAX_SEASONAL_TERMS = 5, 2
LONG_PERIOD = 24  # beyond this, one seasonal term of each kind is the most that is tried
MIN_ROOT = 1.01
MOVES = [move for move in product((-1, 0, 1), repeat=2) if any(move)]


def fit_arima(
    y: Floats,
    period: int = 1,
    regressors: Regressors | None = None,
    order: Triple | None = None,
    seasonal: Triple | None = None,
    constant: bool | None = None,
    steady_season: bool = False,
    seasonal_d: int | None = None,
) -> ArimaFit:
    """Fit ARIMA, searching for whatever is not given. `order` alone means no seasonal part.

    `seasonal_d` fixes D alone, and `steady_season` is passed to `seasonal_strength`.
    """
    regressors = regressors or {}
    if seasonal and any(seasonal) and period < 2:
        raise InputError("Seasonal orders need a seasonal period of 2 or more. Set the period.")
    if seasonal is None and (order or period < 2 or len(y) < 2 * period + 4):
        seasonal = (0, 0, 0)
    if order and seasonal:
        d, seasonal_d = order[1], seasonal[1]
        orders = Orders(*order, *seasonal, d + seasonal_d == 0 if constant is None else constant)
        return _fit_orders(Differenced(y, regressors, d, seasonal_d, period), orders)
    given = seasonal[1] if seasonal else seasonal_d
    d, seasonal_d = _choose_differences(y, period, regressors, given, steady_season)
    data = Differenced(y, regressors, d, seasonal_d, period)
    constants = [constant] if constant is not None else [True, False][d + seasonal_d > 1 :]
    return _search(data, d, seasonal_d, seasonal, constants).optimise()


def _choose_differences(
    y: Floats, period: int, regressors: Regressors, seasonal_d: int | None, steady_season: bool
) -> tuple[int, int]:
    """Choose d and D: difference by season if the season is strong, then until the mean is steady."""
    plain = Differenced(y, regressors, 0, 0, period)
    rest = plain.w
    if plain.regressors:  # slopes from the changes, which a shared trend cannot distort
        x = plain.x[:-1]
        changes = np.vstack([np.diff(x), np.ones(len(y) - 1)])
        rest = rest - np.linalg.lstsq(changes.T, np.diff(rest))[0][:-1] @ x
    if seasonal_d is None:
        seasonal_d = int(seasonal_strength(rest, period, steady_season) > STRONG_SEASON)
    rest, d = difference(rest, 0, seasonal_d, period), 0
    while d + seasonal_d < 2 and len(rest) > 4 and kpss_rejects(rest):
        rest, d = np.diff(rest), d + 1
    return d, seasonal_d


def _fit_orders(data: Differenced, orders: Orders) -> ArimaFit:
    """Fit the given orders from several starts, since the likelihood may have several peaks."""
    needed = sum(orders.terms) + len(data.regressors) + orders.constant + 2
    if len(data.w) < max(needed, data.period * max(orders.P, orders.Q) + 1):
        raise InputError(
            f"{len(data.y)} values are too few for a model of this size. "
            "Lower the orders, or use fewer inputs."
        )
    simpler = {orders._replace(q=0, Q=0), orders._replace(p=0, P=0)} - {orders}
    starts = [[], *(ArimaFit.estimate(data, fewer).partials for fewer in sorted(simpler))]
    fits = [ArimaFit.estimate(data, orders, start).optimise() for start in starts]
    return min(fits, key=lambda fit: fit.sse)


def _search(
    data: Differenced, d: int, seasonal_d: int, seasonal: Triple | None, constants: list[bool]
) -> ArimaFit:
    """Start from a few usual models, and move to a neighbour for as long as AICc improves."""
    max_terms = min(MAX_TERMS, len(data.w) // 3, data.period - 1 if seasonal is None else MAX_TERMS)
    limit = 1 if data.period > LONG_PERIOD else MAX_SEASONAL_TERMS
    max_seasonal = min(limit, len(data.y) // (3 * data.period))

    def clip(orders: Orders) -> Orders:
        p, q = (min(max(n, 0), max_terms) for n in (orders.p, orders.q))
        ar, ma = (min(max(n, 0), max_seasonal) for n in (orders.P, orders.Q))
        return Orders(p, d, q, *(seasonal or (ar, seasonal_d, ma)), orders.constant)

    def neighbours(at: Orders) -> Iterator[Orders]:
        yield from (at._replace(P=at.P + ar, Q=at.Q + ma) for ar, ma in MOVES)
        yield from (at._replace(p=at.p + ar, q=at.q + ma) for ar, ma in MOVES)
        yield from (at._replace(constant=constant) for constant in constants)

    best = _fit_orders(data, clip(Orders(constant=constants[0])))
    seen = {best.orders}
    usual = [Orders(2, 0, 2, 1, 0, 1), Orders(p=1, P=1), Orders(q=1, Q=1)]
    candidates = [start._replace(constant=constants[0]) for start in usual]
    candidates += neighbours(best.orders)
    while untried := [new for new in dict.fromkeys(map(clip, candidates)) if new not in seen]:
        seen.update(untried)
        fits = [ArimaFit.estimate(data, orders, best.partials) for orders in untried]
        better = sorted((fit for fit in fits if fit.aicc < best.aicc), key=lambda fit: fit.aicc)
        best = next(filter(_is_stable, better), best)
        candidates = list(neighbours(best.orders))
    return best


def _is_stable(fit: ArimaFit) -> bool:
    """Whether no root is near the unit circle. Such a model fits well and forecasts badly."""
    for partials, lag in zip(fit.partials, (1, fit.data.period) * 2, strict=True):
        is_simple = len(partials) < 2  # one term is its own inverse root, and np.roots is slow
        inverse_roots = partials if is_simple else np.roots(np.append(1, -from_partials(partials)))
        if (np.abs(inverse_roots) * MIN_ROOT**lag > 1).any():
            return False
    return True
