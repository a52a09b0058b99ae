"""A support vector machine, trained by sequential minimal optimisation (Platt, 1998).

A row's class is the sign of f(x) = b + sum_i alpha_i y_i K(x_i, x), where each y_i is +1 or -1.
The widest margin has the weights alpha that maximise

    sum_i alpha_i - sum_ij alpha_i alpha_j y_i y_j K(x_i, x_j) / 2,

with 0 <= alpha_i <= C and sum_i alpha_i y_i = 0. The support vectors are the rows with alpha_i > 0.
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats


def rbf_kernel(u: Floats, v: Floats, gamma: float) -> Floats:
    """K(u, v) = exp(-gamma |u - v|²), for each row of `u` and each row of `v`."""
    return np.exp(-gamma * ((u[:, None] - v) ** 2).sum(axis=2))


def decision_values(K: Floats, y: Floats, alpha: Floats, b: float) -> Floats:
    """f(x) for some rows. `K` is those rows by the training rows."""
    return b + K @ (alpha * y)


def smo(K: Floats, y: Floats, C: float, tolerance: float = 1e-6) -> Iterator[tuple[Floats, float]]:
    """Yield alpha and b, at the start and after each step. A step changes two weights."""
    alpha = np.zeros(len(y))
    while True:
        # Each row would lie exactly on the margin if b were its residual.
        residuals = y - K @ (alpha * y)

        # How far each alpha_i y_i can rise or fall, while alpha_i stays between 0 and C.
        room_up = np.where(y > 0, C - alpha, alpha)
        room_down = np.where(y > 0, alpha, C - alpha)

        # Take the pair that disagrees most about b. At the optimum, no pair disagrees.
        i = np.where(room_up > 0, residuals, -np.inf).argmax()
        j = np.where(room_down > 0, residuals, np.inf).argmin()
        yield alpha.copy(), (residuals[i] + residuals[j]) / 2
        if residuals[i] - residuals[j] < tolerance:
            return

        # Raise alpha_i y_i and lower alpha_j y_j by as much, which keeps their sum. Along that
        # line the objective is a parabola: step to its top, or as far as there is room.
        curvature = max(K[i, i] + K[j, j] - 2 * K[i, j], 1e-12)
        step = min((residuals[i] - residuals[j]) / curvature, room_up[i], room_down[j])
        alpha[i] += y[i] * step
        alpha[j] -= y[j] * step
