"""Chooses an ARIMA model's orders, after Hyndman and Khandakar (2008)."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from analytics.arrays import Floats
from analytics.errors import InputError
from analytics.methods.forecasting.arima import ArimaFit, Differenced, Orders, Regressors
from analytics.methods.forecasting.patterns import difference, seasonal_strength, wanders
from analytics.methods.forecasting.recursions import from_partials

Three = tuple[int, int, int]

STRONG_SEASON = 0.64
MOST_TERMS, MOST_SEASONAL_TERMS = 5, 2
LONG_PERIOD = 24  # beyond this, one seasonal term of each kind is the most that is tried
NEAREST_ROOT = 1.01
MOVES = [move for move in product((-1, 0, 1), repeat=2) if any(move)]


def fit_arima(
    y: Floats,
    period: int = 1,
    regressors: Regressors | None = None,
    order: Three | None = None,
    seasonal: Three | None = None,
    constant: bool | None = None,
    steady_season: bool = False,
    seasonal_d: int | None = None,
) -> ArimaFit:
    """Whatever is not given is searched for, except that `order` alone means no seasonal part.

    `seasonal_d` fixes D alone. `steady_season` says how to judge whether D is needed.
    """
    regressors = regressors or {}
    if seasonal and any(seasonal) and period < 2:
        raise InputError("Seasonal orders need a seasonal period of 2 or more. Set the period.")
    if seasonal is None and (order or period < 2 or len(y) < 2 * period + 4):
        seasonal = (0, 0, 0)
    if order and seasonal:
        d, seasonal_d = order[1], seasonal[1]
    else:
        given = seasonal[1] if seasonal else seasonal_d
        d, seasonal_d = _differences(y, period, regressors, given, steady_season)
    data = Differenced.of(y, regressors, d, seasonal_d, period)
    if order and seasonal:
        with_constant = d + seasonal_d == 0 if constant is None else constant
        return _fixed(data, Orders(*order, *seasonal, with_constant))
    constants = [constant] if constant is not None else [True, False][d + seasonal_d > 1 :]
    return _search(data, d, seasonal_d, seasonal, constants).improved()


def _differences(
    y: Floats, period: int, regressors: Regressors, seasonal_d: int | None, steady_season: bool
) -> tuple[int, int]:
    """Difference by season if the season is strong, then until the mean is steady."""
    plain = Differenced.of(y, regressors, 0, 0, period)
    left = plain.w
    if plain.regressors:  # slopes from the changes, which a shared trend cannot distort
        x = plain.x[:-1]
        changes = np.vstack([np.diff(x), np.ones(len(y) - 1)])
        left = left - np.linalg.lstsq(changes.T, np.diff(left))[0][:-1] @ x
    if seasonal_d is None:
        seasonal_d = int(seasonal_strength(left, period, steady_season) > STRONG_SEASON)
    left, d = difference(left, 0, seasonal_d, period), 0
    while d + seasonal_d < 2 and len(left) > 4 and wanders(left):
        left, d = np.diff(left), d + 1
    return d, seasonal_d


def _fixed(data: Differenced, orders: Orders) -> ArimaFit:
    """The likelihood may have several peaks, so the climb starts from several places."""
    needed = sum(orders.terms) + len(data.regressors) + orders.constant + 2
    if len(data.w) < max(needed, data.period * max(orders.P, orders.Q) + 1):
        raise InputError(
            f"{len(data.y)} values are too few for a model of this size. "
            "Lower the orders, or use fewer inputs."
        )
    simpler = {orders._replace(q=0, Q=0), orders._replace(p=0, P=0)} - {orders}
    starts = [[], *(ArimaFit.estimate(data, it).partials for it in sorted(simpler))]
    fits = [ArimaFit.estimate(data, orders, near).improved() for near in starts]
    return min(fits, key=lambda fit: fit.squares)


def _search(
    data: Differenced, d: int, seasonal_d: int, seasonal: Three | None, constants: list[bool]
) -> ArimaFit:
    """Start from a few usual models, and move to a neighbour for as long as AICc improves."""
    size = len(data.w)
    most = min(MOST_TERMS, size // 3, data.period - 1 if seasonal is None else MOST_TERMS)
    most_seasonal = min(MOST_SEASONAL_TERMS, len(data.y) // (3 * data.period))
    most_seasonal = min(most_seasonal, 1) if data.period > LONG_PERIOD else most_seasonal

    def allowed(orders: Orders) -> Orders:
        p, q = (min(max(it, 0), most) for it in (orders.p, orders.q))
        ar, ma = (min(max(it, 0), most_seasonal) for it in (orders.P, orders.Q))
        return Orders(p, d, q, *(seasonal or (ar, seasonal_d, ma)), orders.constant)

    def neighbours(at: Orders) -> Iterator[Orders]:
        yield from (at._replace(P=at.P + ar, Q=at.Q + ma) for ar, ma in MOVES)
        yield from (at._replace(p=at.p + ar, q=at.q + ma) for ar, ma in MOVES)
        yield from (at._replace(constant=it) for it in constants)

    best = _fixed(data, allowed(Orders(constant=constants[0])))
    seen = {best.orders}
    usual = [Orders(2, 0, 2, 1, 0, 1), Orders(p=1, P=1), Orders(q=1, Q=1)]
    waiting = [it._replace(constant=constants[0]) for it in usual] + list(neighbours(best.orders))
    while fresh := [it for it in dict.fromkeys(map(allowed, waiting)) if it not in seen]:
        seen.update(fresh)
        fits = [ArimaFit.estimate(data, orders, best.partials) for orders in fresh]
        better = sorted(
            (it for it in fits if it.criterion < best.criterion), key=lambda it: it.criterion
        )
        best = next(filter(_is_stable, better), best)
        waiting = list(neighbours(best.orders))
    return best


def _is_stable(fit: ArimaFit) -> bool:
    """A root near the unit circle fits the past well and forecasts badly."""
    for partials, lag in zip(fit.partials, (1, fit.data.period) * 2, strict=True):
        inverse_roots = np.roots(np.append(1, -from_partials(partials)))
        if (np.abs(inverse_roots) * NEAREST_ROOT**lag > 1).any():
            return False
    return True
