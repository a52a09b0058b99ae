"""A penalised regression at every strength, from one that keeps nothing down to nearly none."""

from contextlib import suppress
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.numerics.gram import cross_products
from analytics.methods.regression.penalised.losses import loss_for
from analytics.methods.regression.penalised.solver import (
    EXACT,
    FOR_FOLDS,
    FOR_PATH,
    PenalisedSolver,
    TooManyKept,
)

WEAKEST, WEAKEST_IF_WIDE = 1e-4, 1e-2  # as shares of the strength at which the lasso keeps nothing
NEGLIGIBLE = 1e-12  # likewise; a weaker penalty is lost in rounding, and counts as this
MIN_MIXING = 1e-3  # ridge keeps everything at any strength, so its path starts where this would
MIN_GAIN = 1e-5  # the path ends where a weaker penalty adds less than this share to the fit
MIN_STRENGTHS = 5


class CoefficientPath(NamedTuple):
    strengths: Floats  # falling
    estimates: Floats  # strengths by equations by columns
    explained: Floats  # the share of the training rows' deviance, at each strength


class PenalisedProblem:
    """Some rows to learn from. It standardises their columns, and answers for those it was given.

    `design` is columns by rows with the constant first, and is overwritten.
    """

    def __init__(
        self, design: Floats, y: Floats | Ints, classes: int, weights: Floats, mixing: float
    ) -> None:
        weights, self.mixing = weights / weights.sum(), mixing
        self.is_wide = design.shape[1] < len(design) - 1
        self.centres, self.spreads = _standardise(design, weights)
        self.loss, self.axes = loss_for(y, classes, weights), None
        self.solver = PenalisedSolver(design, self.loss, mixing)
        self.pull = float(np.abs(self.solver.null.gradient[:, 1:]).max(initial=1e-12))
        if not mixing:
            # Ridge is the same in any rotation. On principal axes the columns do not overlap, and
            # there are no more of them than rows.
            self.axes = _principal_axes(design[1:], weights)
            rotated = np.empty((1 + len(self.axes), len(weights)))
            rotated[0], _ = 1, np.matmul(self.axes, design[1:], out=rotated[1:])
            self.solver = PenalisedSolver(rotated, self.loss, mixing)
        self.solved: dict[float, Floats] = {}

    def strengths(self, length: int) -> Floats:
        """Evenly spaced in the logarithm."""
        weakest = WEAKEST_IF_WIDE if self.is_wide else WEAKEST
        shares = np.geomspace(1 / max(self.mixing, MIN_MIXING), weakest, length)
        return self.pull * self.loss.unit * shares

    def path(self, strengths: Floats, is_fold: bool = False) -> CoefficientPath:
        """At each strength in turn, until too many terms come in, or the fit stops improving.

        A fold goes on regardless of its fit, since it must match the path of all the rows.
        """
        solver, losses, solutions = self.solver, [], []
        tolerance = FOR_FOLDS if is_fold else FOR_PATH
        with suppress(TooManyKept):
            for strength in strengths.tolist():
                solutions.append(solver.solve(strength / self.loss.unit, tolerance))
                losses.append(solver.least_loss / solver.null.loss)
                if not is_fold and _has_levelled(losses):
                    break
        tried = strengths[: len(losses)]
        self.solved = dict(zip(tried.tolist(), solutions, strict=True))
        estimates = self._restored(np.reshape(solutions, (-1, *solver.shape)))
        return CoefficientPath(tried, estimates, 1 - np.array(losses))

    def solve(self, strength: float) -> Floats:
        """The estimates at one strength, to full accuracy. It needs a `path` to start from."""
        solver, unit = self.solver, self.loss.unit
        strength = min(max(strength, NEGLIGIBLE * self.pull * unit), 1e100 * unit)
        nearest = min(self.solved, key=lambda other: abs(np.log(other) - np.log(strength)))
        solver.restart(self.solved[nearest])
        while (nearest := nearest / 3) > strength:  # beyond the path, a leap would be slow
            solver.solve(nearest / unit, FOR_PATH)
        solver.converged = True
        return self._restored(solver.solve(strength / unit, EXACT))

    def _restored(self, b: Floats) -> Floats:
        """Coefficients of the solver's columns as those of the columns that were given."""
        b = self.loss.reported(b)
        if self.axes is not None:
            b = np.concatenate([b[..., :1], b[..., 1:] @ self.axes], axis=-1)
        b = b / self.spreads
        b[..., 0] -= b @ self.centres
        return b


def _standardise(design: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """In place. A column that does not vary becomes zeros, by way of an infinite spread."""
    centres, spreads = design @ weights, np.ones(len(design))
    centres[0] = 0
    design -= centres[:, None]
    spreads[1:] = np.sqrt(np.einsum("jn,jn,n->j", design[1:], design[1:], weights))
    spreads[spreads <= 1e-10 * np.abs(centres)] = np.inf
    design *= 1 / spreads[:, None]
    return centres, spreads


def _principal_axes(design: Floats, weights: Floats) -> Floats:
    """A row for each. With more columns than rows, only those along which the rows vary."""
    if len(design) <= len(weights):
        return np.asarray(np.linalg.eigh(cross_products(design.T, weights))[1].T)
    _, singular, axes = np.linalg.svd((design * np.sqrt(weights)).T, full_matrices=False)
    return np.asarray(axes[singular > 1e-12 * singular[0]])


def _has_levelled(losses: list[float]) -> bool:
    """Whether the last gain is slight beside both what is explained and what is left."""
    left = losses[-1]
    return len(losses) >= MIN_STRENGTHS and losses[-2] - left < MIN_GAIN * min(left, 1 - left)
