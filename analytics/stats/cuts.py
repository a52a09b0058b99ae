"""Where to cut a number into bins. Each bin holds its lower bound, but not its upper."""

from itertools import pairwise

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.words import number

MOST_CANDIDATES = 1_000  # cut points that supervised binning tries


def equal_shares(values: Floats, running: Floats, bins: int) -> Floats:
    """Cuts at those boundaries between distinct values that are nearest to each equal share.

    `values` are in order, and `running` is the running total of their weights.
    """
    ends = np.flatnonzero(values[1:] > values[:-1])
    if not len(ends):
        return np.empty(0)
    wanted = np.arange(1, bins) / bins * running[-1]
    nearest = np.floor(np.interp(wanted, running[ends], np.arange(len(ends))) + 0.5)
    return np.unique(values[ends[nearest.astype(np.intp)] + 1])


def supervised_cuts(values: Floats, y: Ints, weights: Floats, classes: int) -> Floats:
    """The cuts that separate the classes `y`. No value may be missing."""
    order = np.argsort(values)
    candidates = np.unique(values)[1:]
    if len(candidates) > MOST_CANDIDATES:
        candidates = equal_shares(values[order], weights[order].cumsum(), MOST_CANDIDATES)
    cells = np.searchsorted(candidates, values[order], "right") * classes + y[order]
    counts = np.bincount(cells, weights[order], (len(candidates) + 1) * classes)
    chosen = mdl_cuts(counts.reshape(-1, classes).astype(np.float64))
    return np.asarray(candidates[np.array(chosen, np.intp) - 1])


def mdl_cuts(counts: Floats) -> list[int]:
    """Fayyad and Irani (1993). `counts` is ordered values by classes; a cut comes before a value."""
    running = np.vstack([np.zeros(counts.shape[1]), counts.cumsum(axis=0)])
    cuts, pending = [], [(0, len(counts))]
    while pending:
        start, end = pending.pop()
        if end - start < 2:
            continue
        whole = running[end] - running[start]
        lefts = running[start + 1 : end] - running[start]
        costs = sum(side.sum(axis=1) * _entropy(side) for side in (lefts, whole - lefts))
        best, n = int(np.argmin(costs)), whole.sum()
        sides = np.array([whole, lefts[best], whole - lefts[best]])
        classes, entropies = (sides > 1e-9).sum(axis=1), _entropy(sides)
        price = np.log2(max(n - 1, 1) * (3.0 ** classes[0] - 2)) - classes * entropies @ [1, -1, -1]
        if n * entropies[0] - np.min(costs) > price:
            cuts.append(start + best + 1)
            pending += [(start, cuts[-1]), (cuts[-1], end)]
    return sorted(cuts)


def _entropy(counts: Floats) -> Floats:
    shares = counts / counts.sum(axis=1, keepdims=True)
    return np.asarray(-(shares * np.log2(np.where(shares > 0, shares, 1))).sum(axis=1))


def bin_labels(cuts: Floats) -> list[str]:
    if not len(cuts):
        return ["all"]
    digits = next(
        (it for it in range(4, 17) if len({number(c, it) for c in cuts}) == len(cuts)), 17
    )
    texts = [number(cut, digits) for cut in cuts]
    return [f"< {texts[0]}", *(f"{a} to {b}" for a, b in pairwise(texts)), f"≥ {texts[-1]}"]
