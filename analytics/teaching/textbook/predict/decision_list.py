"""A decision list: find the best segment, set its rows aside, and search what is left.

A segment is narrowed one condition at a time. Segments rank by the lower confidence limit of their
share of hits, since the share itself would favour a few lucky rows.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.stats.intervals import wilson_interval


class Narrowing(NamedTuple):
    field: int
    low: float  # the field is above this
    high: float  # and up to this
    rows: Ints  # those that meet this condition and the segment's earlier ones


def narrow(
    x: Floats, y: Ints, rows: Ints, cuts: list[Floats], smallest: int, confidence: float
) -> Narrowing | None:
    """The best range of any field, if it is clearly better than these rows as a whole."""
    best, to_beat = None, wilson_interval(y[rows].sum(), len(rows), confidence)[1]
    for field, values in enumerate(x[rows].T):
        edges = np.array([-np.inf, *cuts[field], np.inf])
        low, high = edges[np.array(np.triu_indices(len(edges), 1))]  # every pair of edges
        inside = (low[:, None] < values) & (values <= high[:, None])
        cover, hits = inside.sum(axis=1), inside @ y[rows]
        lower = wilson_interval(hits, cover, confidence)[0] * (cover >= smallest)
        top = lower.argmax()
        if lower[top] > to_beat + 1e-12:
            best, to_beat = Narrowing(field, low[top], high[top], rows[inside[top]]), lower[top]
    return best


def find_segments(
    x: Floats, y: Ints, cuts: list[Floats], smallest: int, confidence: float = 95
) -> Iterator[list[Narrowing]]:
    """Yield each segment's conditions. y is 1 for a hit, and each field has its `cuts` to try."""
    remainder: Ints = np.arange(len(y))
    while True:
        conditions, rows = [], remainder
        while condition := narrow(x, y, rows, cuts, smallest, confidence):
            conditions.append(condition)
            rows = condition.rows
        if not conditions:
            return
        yield conditions
        remainder = np.setdiff1d(remainder, rows)
