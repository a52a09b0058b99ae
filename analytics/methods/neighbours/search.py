"""Finding a row's nearest neighbours, and counting their votes.

A row of weight 3 counts as three neighbours. Rows that tie for the last place are all let in,
so the order of the file decides nothing.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import kernel, kernel_simd
from analytics.methods.scaling import squared_distances

TIE = 1 + 1e-5  # squared distances closer than this differ only by rounding
TOUCHING = 1e-12  # keeps the vote of a neighbour at distance 0 finite


class Memory(NamedTuple):
    """The rows that the model remembers."""

    points: Floats  # a column for each row
    caps: Floats  # of the Space
    weights: Floats
    ids: Ints
    slots: Ints  # a row's class; 0 for a number
    values: Floats  # what it adds to that slot: 1 for a class, else its number
    usual: Floats  # the no-model answer, a value for each slot
    by_distance: bool


@kernel
def polls(memory: Memory, points: Floats, ids: Ints, ks: Floats) -> Floats:
    """For each point and each k, its neighbours' mean vote. No row is asked about its own id."""
    means = np.zeros((points.shape[1], len(ks), len(memory.usual)))
    distances, found = np.empty(len(memory.ids), np.float32), np.empty(len(memory.ids), np.int64)
    votes, radius = np.empty(len(memory.usual)), 1.0
    weights, slots, values = memory.weights, memory.slots, memory.values
    # For classes, one imaginary neighbour votes as all the rows do. No probability is then 0.
    imaginary = 1.0 if len(votes) > 1 else 0.0
    for row in range(len(means)):
        squared_distances(points[:, row], memory.points, memory.caps, distances)
        if ids[row] >= 0:
            for j in range(len(distances)):
                distances[j] = np.inf if memory.ids[j] == ids[row] else distances[j]
        radius = _radius(distances, weights, ks[-1], radius)
        size = _sorted_within(distances, radius * TIE, found)
        votes[:] = 0
        taken, heads, voices, edge = 0, 0.0, 0.0, 0.0
        for place in range(len(ks)):
            while taken < size and (heads < ks[place] or distances[found[taken]] <= edge):
                j = found[taken]
                if heads < ks[place]:
                    edge = distances[j] * TIE
                voice = weights[j] / (np.sqrt(distances[j] + TOUCHING) if memory.by_distance else 1)
                votes[slots[j]] += voice * values[j]
                taken, heads, voices = taken + 1, heads + weights[j], voices + voice
            for slot in range(len(votes)):
                usual = memory.usual[slot]
                own = votes[slot] / voices if taken else usual
                means[row, place, slot] = own + (usual - own) * imaginary / (heads + 1)
    return means


@kernel_simd
def _radius(distances: Floats, weights: Floats, k: float, guess: float) -> float:
    """A squared distance that takes in k neighbours and not many more. Counting beats sorting."""
    low, high, radius, halvings = 0.0, 1e30, min(max(guess, 1e-6), 1e6), 0
    while halvings < 8 and radius < 1e30:
        within, limit = np.float32(0), np.float32(radius)
        for j in range(len(distances)):
            within += weights[j] if distances[j] <= limit else np.float32(0)
        if within < k:
            low = radius
        elif within < 1.3 * k + 8:
            return radius
        else:
            high = radius
        halvings += high < 1e30 and (low > 0 or high < 1e-6)
        radius = (low + high) / 2 if high < 1e30 else 1.5 * radius
    return high


@kernel
def _sorted_within(distances: Floats, radius: float, found: Ints) -> int:
    """Put the rows within `radius` into `found`, nearest first, and say how many there are."""
    size = 0
    for j in range(len(distances)):
        if distances[j] <= radius:
            place = size
            while place and distances[found[place - 1]] > distances[j]:
                found[place] = found[place - 1]
                place -= 1
            found[place], size = j, size + 1
    return size
