"""The rows at a node, kept sorted by every ordered input so that no node sorts again."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.kernels import kernel
from analytics.methods.trees.store import part

# A key packs a value's rank above the row's place in its sample, so that a scan
# reads one array in order and still sees where the value changes.
PLACE = 2**32 - 1
MISSING = (2**31 - 1) << 32  # missing values sort last


class Inputs(NamedTuple):
    x: Floats  # fields by rows
    categories: Ints  # how many each field has; 0 for a number
    lane: Ints  # each field's row in `Sample.keys`; -1 for an unordered field
    classes: int  # 0 for a numeric target


class Sample(NamedTuple):
    rows: Ints  # columns of `Inputs.x`
    y: Floats
    weights: Floats
    keys: Ints  # a sorted row for each ordered field


def root_sample(cases: Cases, *, sort: bool = True) -> tuple[Inputs, Sample]:
    x = np.ascontiguousarray(cases.x.T)
    ordered = np.array([sort and it.ordered for it in cases.inputs], np.bool_)
    keys = np.empty((ordered.sum(), len(cases)), np.int64)
    for lane, field in enumerate(np.flatnonzero(ordered)):
        values = x[field]
        if np.isnan(values.min()):
            values = np.where(np.isnan(values), np.inf, values)  # NaN leaves numpy's fast sort
        _rank(values, np.argsort(values), keys[lane])
    inputs = Inputs(
        x=x,
        categories=np.array([len(it.categories) for it in cases.inputs], np.int64),
        lane=np.where(ordered, ordered.cumsum(dtype=np.int64) - 1, -1),
        classes=cases.classes,
    )
    rows = np.arange(len(cases), dtype=np.int64)
    return inputs, Sample(rows, cases.y.astype(np.float64), np.array(cases.weights), keys)


@kernel
def _rank(values: Floats, order: Ints, keys: Ints) -> None:
    rank, previous = 0, -np.inf
    for i in range(len(order)):
        value = values[order[i]]
        rank += value != previous
        previous = value
        keys[i] = (MISSING if value == np.inf else rank << 32) | order[i]


@kernel
def branch(sample: Sample, shares: Floats, keep_sorted: bool) -> Sample:
    """The rows with a share above zero, weighted by it.

    A row may have a share in several branches, as C4.5's fractional cases do.
    A leaf is never searched, so it can do without `keep_sorted`.
    """
    size = len(shares)
    moved = np.empty(size, np.int32)
    kept = np.empty(size + 1, np.int64)
    count = 0
    for i in range(size):
        inside = shares[i] > 0
        moved[i] = count if inside else -1
        kept[count] = i
        count += inside

    rows, y, weights = np.empty(count, np.int64), np.empty(count), np.empty(count)
    for i in range(count):
        old = kept[i]
        rows[i], y[i], weights[i] = (
            sample.rows[old],
            sample.y[old],
            sample.weights[old] * shares[old],
        )

    # Every key is written and only the wanted ones advance: no branch to mispredict.
    lanes = len(sample.keys) if keep_sorted else 0
    keys = np.empty(lanes * count + 1, np.int64)
    at = 0
    for lane in range(lanes):
        for i in range(size):
            key = sample.keys[lane, i]
            place = moved[np.uint32(key)]
            keys[np.uint64(at)] = (key & ~PLACE) | place
            at += place >= 0
    return Sample(rows, y, weights, keys[: lanes * count].reshape(lanes, count))


@part
def present_count(keys: Ints) -> int:
    """How many of one field's sorted keys have a value."""
    count = len(keys)
    while count and keys[count - 1] >= MISSING:
        count -= 1
    return count


@part
def cut_after(inputs: Inputs, sample: Sample, field: int, position: int) -> float:
    """Halfway between the value at a sorted position and the next."""
    keys = sample.keys[inputs.lane[field]]
    low = inputs.x[field, sample.rows[keys[position] & PLACE]]
    high = inputs.x[field, sample.rows[keys[position + 1] & PLACE]]
    middle: float = low / 2 + high / 2
    return middle if low <= middle < high else low


@kernel
def totals_of(sample: Sample, classes: int) -> Floats:
    """The weight of each class; for a number, its weight, mean and sum of squared deviations."""
    totals = np.zeros(classes or 3)
    if classes:
        for i in range(len(sample.y)):
            totals[int(sample.y[i])] += sample.weights[i]
    elif len(sample.y):
        weight = total = squares = 0.0
        for i in range(len(sample.y)):
            weight += sample.weights[i]
            total += sample.weights[i] * (sample.y[i] - sample.y[0])
        mean = sample.y[0] + total / weight
        for i in range(len(sample.y)):
            squares += sample.weights[i] * (sample.y[i] - mean) ** 2
        totals[0], totals[1], totals[2] = weight, mean, squares
    return totals
