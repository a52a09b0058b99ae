"""Supervised binning, and the labels of bins. Each bin holds its lower bound, but not its upper."""

from collections.abc import Callable
from itertools import pairwise, starmap

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.stats.impurity import entropy
from analytics.stats.quantiles import Distribution
from analytics.words import number

MAX_CANDIDATES = 1_000  # cut points that supervised binning tries


def supervised_cuts(values: Floats, y: Ints, weights: Floats, classes: int) -> Floats:
    """The cuts that separate the classes `y`. No value may be missing."""
    candidates = np.unique(values)[1:]
    if len(candidates) > MAX_CANDIDATES:
        candidates = Distribution.of(values, weights).equal_count_cuts(MAX_CANDIDATES)
    order = np.argsort(values)  # sorted values are found faster
    cells = np.searchsorted(candidates, values[order], "right") * classes + y[order]
    counts = np.bincount(cells, weights[order], (len(candidates) + 1) * classes)
    chosen = mdl_cuts(counts.reshape(-1, classes).astype(np.float64))
    return np.asarray(candidates[np.array(chosen, np.intp) - 1])


def mdl_cuts(counts: Floats) -> list[int]:
    """Cut where entropy falls most, while the gain pays for the cut (Fayyad and Irani, 1993).

    `counts` is ordered values by classes. A cut is the index of the value that follows it.
    """
    running = np.vstack([np.zeros(counts.shape[1]), counts.cumsum(axis=0)])
    cuts, pending = [], [(0, len(counts))]
    while pending:
        start, end = pending.pop()
        if end - start < 2:
            continue
        whole = running[end] - running[start]
        lefts = running[start + 1 : end] - running[start]
        costs = sum(side.sum(axis=1) * entropy(side) for side in (lefts, whole - lefts))
        best, n = int(np.argmin(costs)), whole.sum()
        sides = np.array([whole, lefts[best], whole - lefts[best]])
        classes, entropies = (sides > 1e-9).sum(axis=1), entropy(sides)
        penalty = np.log2(max(n - 1, 1) * (3.0 ** classes[0] - 2)) - classes * entropies @ [
            1,
            -1,
            -1,
        ]
        if n * entropies[0] - np.min(costs) > penalty:
            cuts.append(start + best + 1)
            pending += [(start, cuts[-1]), (cuts[-1], end)]
    return sorted(cuts)


def are_whole(values: Floats) -> bool:
    """Whether all that are known are whole numbers, small enough to tell from the next."""
    known = values[np.isfinite(values)]
    return bool(((known == np.floor(known)) & (np.abs(known) < 1e15)).all())


def bin_labels(cuts: Floats, whole: bool, text: Callable[[float], str] | None = None) -> list[str]:
    """A bin of `whole` numbers is named by the first and last that it holds, and any other by its cuts.

    `text` writes a value that is not a plain number, such as a date.
    """
    if not len(cuts):
        return ["all"]
    digits = next(
        (n for n in range(4, 17) if len({number(cut, n) for cut in cuts}) == len(cuts)), 17
    )
    text = text or (lambda value: number(value, digits))
    ends = np.ceil(cuts) + 0 if whole else cuts  # adding 0 turns -0 into 0

    def between(low: float, high: float) -> str:
        if whole and (first := np.ceil(low) + 0) <= (last := np.ceil(high) - 1):
            return text(first) if first == last else f"{text(first)} to {text(last)}"
        return f"{text(low)} to {text(high)}"

    return [f"< {text(ends[0])}", *starmap(between, pairwise(cuts)), f"≥ {text(ends[-1])}"]
