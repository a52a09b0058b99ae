"""Survival: the Kaplan-Meier curve, and Cox regression by its partial likelihood.

At each time with d events among n rows at risk, the curve S is multiplied by 1 - d / n.

Cox's model is h(t) = h0(t) exp(b1 x1 + ... + bp xp). Given that one of the rows at risk has the
event, the chance that it is row i is exp(x[i] @ b) over the total of that for all those rows, and
h0 cancels. The partial likelihood multiplies these chances. Tied events share one total (Breslow).
"""

from collections.abc import Iterator

import numpy as np

from analytics.arrays import Floats, Mask


def kaplan_meier(time: Floats, event: Mask) -> Iterator[tuple[float, int, int, float]]:
    """Yield t, d, n and S(t) at each time with an event. A row with no event is censored."""
    survival = 1.0
    for t in np.unique(time[event]):
        d = np.sum((time == t) & event)
        n = np.sum(time >= t)
        survival *= 1 - d / n
        yield t, d, n, survival


def log_partial_likelihood(x: Floats, time: Floats, event: Mask, b: Floats) -> float:
    risk = np.exp(x @ b)
    chances = [risk[i] / risk[time >= time[i]].sum() for i in np.flatnonzero(event)]
    return float(np.log(chances).sum())


def cox(x: Floats, time: Floats, event: Mask, max_iter: int = 25) -> Iterator[Floats]:
    """Maximise the partial likelihood by Newton's method, and yield b after each step."""
    p = x.shape[1]
    b = np.zeros(p)
    for _ in range(max_iter):
        gradient, information = np.zeros(p), np.zeros((p, p))
        for i in np.flatnonzero(event):
            at_risk = x[time >= time[i]]
            risk = np.exp(at_risk @ b)
            chances = risk / risk.sum()
            mean = chances @ at_risk  # the inputs that the model expects of the row with the event
            gradient += x[i] - mean
            information += (at_risk - mean).T * chances @ (at_risk - mean)
        step = np.linalg.solve(information, gradient)
        b = b + step
        yield b
        if np.abs(step).max() < 1e-10:
            return
