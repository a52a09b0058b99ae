"""Rotations turn the axes so that each field loads on few factors, which are then easier to name.

Each gives the new axes as columns of length one, in the space of the old ones.
"""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.methods.factors.options import FactorOptions

MAX_SWEEPS = 500
MAX_ROUNDS = 200


class Axes(NamedTuple):
    directions: Floats
    converged: bool = True

    def pattern(self, loadings: Floats) -> Floats:
        """The loadings on the new axes."""
        return np.linalg.solve(self.directions, loadings.T).T

    @property
    def collapsed(self) -> bool:
        """Whether an oblique rotation has laid one axis on top of others."""
        return bool(np.linalg.cond(self.directions) > 1e4)


def rotate(loadings: Floats, options: FactorOptions) -> Axes:
    count, lengths = loadings.shape[1], np.linalg.norm(loadings, axis=1, keepdims=True)
    divisors = np.where(lengths > 1e-9 * lengths.max(), lengths, np.inf)
    scaled = loadings / (divisors if options.kaiser else lengths.max())
    axes = orthomax(scaled, {"quartimax": 0, "equamax": count / 2}.get(options.rotation, 1))
    if options.rotation == "promax":
        return promax(loadings, scaled, axes, options.kappa)
    if options.rotation == "oblimin":
        return oblimin(scaled, axes, options.delta)
    return axes


def orthomax(loadings: Floats, gamma: float) -> Axes:
    """Maximise sum(L⁴) - gamma sum((column totals of L²)²) / fields. A gamma of 1 is varimax.

    Each pair of axes turns by its best angle until none moves (Kaiser, 1958). This is three times
    as fast as statsmodels' gradient search, which can also stall at a level starting point.
    """
    fields, count = loadings.shape
    stacked = np.hstack([loadings.T, np.eye(count)])  # each axis's loadings, then its direction
    for _ in range(MAX_SWEEPS):
        moved = False
        for j, k in combinations(range(count), 2):
            plane = stacked[j] + 1j * stacked[k]  # as complex numbers, a turn is a multiplication
            squares = plane[:fields] ** 2
            moment = squares @ squares - gamma * squares.sum() ** 2 / fields
            if abs(moment) > 1e-12 and abs(angle := np.angle(moment) / 4) > 1e-8:
                plane *= np.exp(-1j * angle)
                stacked[j], stacked[k], moved = plane.real, plane.imag, True
        if not moved:
            break
    return Axes(stacked[:, fields:].T, not moved)


def promax(loadings: Floats, scaled: Floats, varimax: Axes, kappa: float) -> Axes:
    """Lean the varimax axes towards a power of their own loadings (Hendrickson and White, 1964).

    statsmodels' `promax` has no Kaiser normalisation.
    """
    simple = scaled @ varimax.directions
    target = np.sign(simple) * np.abs(simple) ** kappa
    directions = np.linalg.pinv(np.linalg.lstsq(loadings, target)[0]).T
    return Axes(directions / np.linalg.norm(directions, axis=0), varimax.converged)


def oblimin(loadings: Floats, varimax: Axes, delta: float) -> Axes:
    """Direct oblimin, by statsmodels' gradient projection (Jennrich, 2002)."""
    from statsmodels.multivariate.factor_rotation import rotate_factors

    directions = varimax.directions
    for _ in range(MAX_ROUNDS):
        try:
            with np.errstate(divide="ignore"):  # it takes the log of the gradient's size
                moved = rotate_factors(
                    loadings, "oblimin", delta, "oblique", T=directions, max_tries=25, tol=1e-6
                )[1]
        except np.linalg.LinAlgError:
            return Axes(np.ones_like(directions), False)  # the axes have folded into one
        axes = Axes(moved, bool(np.abs(moved - directions).max() < 1e-7))
        if axes.converged or axes.collapsed:
            break
        directions = moved
    return axes
