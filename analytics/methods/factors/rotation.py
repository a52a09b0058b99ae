"""Rotations. Each finds new axes, as columns of length one, in the space of the old ones."""

from itertools import combinations
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.methods.factors.options import FactorOptions

MOST_SWEEPS = 500
MOST_STEPS = 5_000


class Axes(NamedTuple):
    directions: Floats
    converged: bool = True

    def pattern(self, loadings: Floats) -> Floats:
        """The loadings on the new axes."""
        return np.linalg.solve(self.directions, loadings.T).T

    @property
    def correlations(self) -> Floats:
        return self.directions.T @ self.directions


def rotate(loadings: Floats, options: FactorOptions) -> Axes:
    count = loadings.shape[1]
    if options.rotation == "none" or count == 1:
        return Axes(np.eye(count))
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    scaled = loadings / (
        np.where(lengths > 1e-9 * lengths.max(), lengths, np.inf)
        if options.kaiser
        else lengths.max()
    )
    axes = orthomax(scaled, {"quartimax": 0, "equamax": count / 2}.get(options.rotation, 1))
    if options.rotation == "promax":
        return promax(loadings, scaled, axes, options.kappa)
    if options.rotation == "oblimin":
        return oblimin(scaled, axes, options.delta)
    return axes


def orthomax(loadings: Floats, gamma: float) -> Axes:
    """Turn each pair of axes by its best angle until none moves (Kaiser, 1958). 1 is varimax."""
    fields, count = loadings.shape
    both = np.hstack([loadings.T, np.eye(count)])  # each axis's loadings, then its direction
    for _ in range(MOST_SWEEPS):
        moved = False
        for j, k in combinations(range(count), 2):
            plane = both[j] + 1j * both[k]  # as complex numbers, a turn is a multiplication
            squares = plane[:fields] ** 2
            pull = squares @ squares - gamma * squares.sum() ** 2 / fields
            if abs(pull) > 1e-12 and abs(angle := np.angle(pull) / 4) > 1e-8:
                plane *= np.exp(-1j * angle)
                both[j], both[k], moved = plane.real, plane.imag, True
        if not moved:
            break
    return Axes(both[:, fields:].T, not moved)


def promax(loadings: Floats, scaled: Floats, varimax: Axes, kappa: float) -> Axes:
    """Lean the varimax axes towards a power of their own loadings (Hendrickson and White, 1964)."""
    simple = scaled @ varimax.directions
    target = np.sign(simple) * np.abs(simple) ** kappa
    directions = np.linalg.pinv(np.linalg.lstsq(loadings, target)[0]).T
    return Axes(directions / np.linalg.norm(directions, axis=0), varimax.converged)


def oblimin(loadings: Floats, start: Axes, delta: float) -> Axes:
    """Direct oblimin, by gradient projection (Jennrich, 2002)."""

    def complexity(directions: Floats) -> tuple[float, Floats]:
        inverse = np.linalg.inv(directions)
        pattern = loadings @ inverse.T
        elsewhere = (pattern**2).sum(axis=1, keepdims=True) - pattern**2
        elsewhere -= delta * elsewhere.mean(axis=0)
        gradient = -(pattern.T @ (pattern * elsewhere) @ inverse).T
        along = (directions * gradient).sum(axis=0)  # the part that would only change lengths
        return (pattern**2 * elsewhere).sum() / 4, gradient - directions * along

    directions, stride = start.directions, 1.0
    value, gradient = complexity(directions)
    for _ in range(MOST_STEPS):
        steepness = (gradient**2).sum()
        if steepness < 1e-12 * max(1, abs(value)) ** 2 or np.linalg.cond(directions) > 1e4:
            break
        for stride in 2 * stride / 2.0 ** np.arange(30):  # noqa: B020
            trial = directions - stride * gradient
            trial /= np.linalg.norm(trial, axis=0)
            trial_value, trial_gradient = complexity(trial)
            if value - trial_value > stride * steepness / 2:
                break
        directions, value, gradient = trial, trial_value, trial_gradient
    return Axes(directions, bool(steepness < 1e-9 * max(1, abs(value)) ** 2))
