"""Minimises loss + strength × Σ (mixing |b| + (1 - mixing) b² / 2), for one strength after another.

It is a proximal Newton method (Lee, Sun and Saunders, 2014). The loss is replaced by a quadratic
about the last point evaluated, and the least of that plus the penalty is the next point. The
quadratic carries over to the next strength, corrected by BFGS, so most strengths cost one pass over
the rows. In a wide table it covers only a working set of coefficients, which grows as others are
pulled away from zero.

scikit-learn's solvers are not used. On 5,000 rows by 20 inputs, a lasso with five folds is over
three times as fast as its `LassoCV`, and over twenty times as fast as its `LogisticRegressionCV`
(`python -m benchmarks penalised`).
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.design import MAX_COLUMNS
from analytics.errors import InputError
from analytics.methods.regression.penalised.descent import TIE
from analytics.methods.regression.penalised.losses import Evaluation, Loss
from analytics.methods.regression.penalised.quadratic import minimise

MAX_ITERATIONS = 100
SPARE = 100  # coefficients at zero that the working set holds in any case
MIN_LOSS = 1e-4  # of a nearly perfect fit, where a share of the true one would be lost in rounding


class Tolerance(NamedTuple):
    """A move is the last when the loss curves along it by less than this share of itself."""

    step: float
    sweep: float


FOR_FOLDS = Tolerance(1e-5, 1e-10)
FOR_PATH = Tolerance(1e-5, 1e-13)  # whose terms are counted, so none may linger just off zero
EXACT = Tolerance(1e-16, 1e-22)


class TooManyKept(InputError):
    """The penalty is so weak that more coefficients are in use than can be solved for."""


class PenalisedSolver:
    """`design` is columns by rows. Its first column is the constant, which has no penalty."""

    def __init__(self, design: Floats, loss: Loss, mixing: float) -> None:
        self.design, self.loss, self.mixing = design, loss, mixing
        start = np.zeros((len(loss.constants), len(design)))
        start[:, 0] = loss.constants
        self.shape, self.is_slope = start.shape, np.arange(start.size) % len(design) > 0
        self.converged = True
        self.restart(start)
        self.null = self.evaluation

    def restart(self, b: Floats) -> None:
        self.anchor, self.evaluation = b.flatten(), self.loss.at(self.design, b)
        self.least_loss = self.evaluation.loss
        self.working: Ints = np.zeros(0, np.int64)

    def solve(self, strength: float, tolerance: Tolerance) -> Floats:
        """The coefficients. `least_loss` is then their loss, without the penalty."""
        l1, l2, last_size = strength * self.mixing, strength * (1 - self.mixing), np.inf
        for iteration in range(MAX_ITERATIONS):
            self._admit(l1)
            unit = max(self.evaluation.loss, MIN_LOSS)
            thresholds, ridges = l1 * self.penalised, l2 * self.penalised
            settled = minimise(
                self.hessian, self.slopes, self.b, thresholds, ridges, tolerance.sweep * unit
            )
            step = self.b - self.anchor[self.working]
            gradient = self.evaluation.gradient.take(self.working)
            size = float(step @ (self.slopes - gradient))
            is_whole = self.loss.is_quadratic and len(self.working) == len(self.anchor)
            if size <= tolerance.step * unit or (is_whole and settled):
                self.least_loss = self.evaluation.loss + float(gradient @ step) + size / 2
                break
            is_full_step = self._advance(step, l1, l2)
            is_slow = tolerance is EXACT or (iteration > 1 and size > 0.1 * last_size)
            if not self.loss.is_quadratic and (is_slow or not is_full_step):
                self._approximate(self.working)
            else:
                self._correct(step, self.slopes - gradient, gradient)
            last_size = size
        else:
            self.converged = False
        return self._with(self.b)

    def _with(self, b: Floats) -> Floats:
        """Every coefficient, given those of the working set."""
        whole = np.zeros(self.shape)
        whole.put(self.working, b)
        return whole

    def _admit(self, l1: float) -> None:
        """Choose the working set again, if a coefficient outside it is pulled past the threshold."""
        if len(self.working) == len(self.anchor):
            return
        pulls = np.abs(self.evaluation.gradient).ravel()
        if len(self.working) and np.delete(pulls, self.working).max() <= l1 * TIE:
            return
        in_use = (self.anchor != 0) | ~self.is_slope
        if l1 and in_use.sum() > MAX_COLUMNS:
            raise TooManyKept(
                f"So weak a penalty keeps more than {MAX_COLUMNS:,} coefficients, which is the "
                "limit. Raise the strength or the lasso's share, or use fewer inputs."
            )
        pulls[in_use] = np.inf
        size = int(1.5 * in_use.sum()) + SPARE if l1 else len(pulls)
        self._approximate(np.sort(np.argsort(-pulls, kind="stable")[:size]))

    def _approximate(self, working: Ints) -> None:
        """The quadratic that matches the loss at the anchor."""
        self.working, self.penalised = working, self.is_slope[working] * 1.0
        hessian = self.loss.hessian(self.design, self.evaluation.means, working)
        self.hessian = np.ascontiguousarray(hessian)
        self.b, self.slopes = self.anchor[working], self.evaluation.gradient.take(working)

    def _advance(self, step: Floats, l1: float, l2: float) -> bool:
        """Move the anchor by `step`, or less if that overshoots. Whether it went all the way."""

        def objective(b: Floats, evaluation: Evaluation) -> float:
            return evaluation.loss + float((l1 * np.abs(b) + l2 * b**2 / 2) @ self.penalised)

        start = self.anchor[self.working]
        before = objective(start, self.evaluation) + 1e-13
        for length in 0.25 ** np.arange(20):
            b = start + length * step
            evaluation = self.loss.at(self.design, whole := self._with(b))
            if objective(b, evaluation) <= before:
                self.anchor, self.evaluation = whole.ravel(), evaluation
                return bool(length == 1)
        return False

    def _correct(self, step: Floats, expected: Floats, last_gradient: Floats) -> None:
        """BFGS: make the Hessian agree with how the gradient changed along `step`."""
        self.b, self.slopes = self.anchor[self.working], self.evaluation.gradient.take(self.working)
        found = self.slopes - last_gradient
        if not self.loss.is_quadratic and step @ found > 0:
            both = np.array([found, expected])
            self.hessian += both.T @ (both / np.array([[step @ found], [-step @ expected]]))
