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
        _sort(x[field], keys[lane])
    inputs = Inputs(
        x=x,
        categories=np.array([len(it.categories) for it in cases.inputs], np.int64),
        lane=np.where(ordered, ordered.cumsum(dtype=np.int64) - 1, -1),
        classes=cases.classes,
    )
    rows = np.arange(len(cases), dtype=np.int64)
    return inputs, Sample(rows, cases.y.astype(np.float64), np.array(cases.weights), keys)


def _sort(values: Floats, keys: Ints) -> None:
    """Sorting whole numbers is several times quicker than `argsort`, so each value's last bits
    give way to its row. In the rare case that those bits mattered, `argsort` does it again.
    """
    row_bits = (1 << len(values).bit_length()) - 1
    _label(values.view(np.int64), row_bits, keys)
    keys.sort()
    if not _rank(values, row_bits, keys):
        keys[:] = np.argsort(values)
        _rank(values, row_bits, keys)


@kernel
def _label(bits: Ints, row_bits: int, keys: Ints) -> None:
    for row in range(len(bits)):
        size = bits[row] & (2**63 - 1)
        is_nan = size > 0x7FF << 52
        keys[row] = (-size if bits[row] < 0 and not is_nan else size) & ~row_bits | row


@kernel
def _rank(values: Floats, row_bits: int, keys: Ints) -> bool:
    """Turn sorted rows into keys, and say whether they really were in order."""
    rank, previous, in_order = 0, -np.inf, True
    for i in range(len(keys)):
        row = keys[i] & row_bits
        value = values[np.uint64(row)]
        rank += value != previous
        in_order &= not value < previous
        previous = value
        keys[i] = (MISSING if np.isnan(value) else rank << 32) | row
    return in_order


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
def halve(sample: Sample, right: Ints, keep_sorted: bool) -> tuple[Sample, Sample]:
    """Two branches of whole rows, in one pass over the keys. `right` is 0 or 1 for each row."""
    size, lanes = len(right), len(sample.keys) if keep_sorted else 0
    rights = 0
    for i in range(size):
        rights += right[i]
    lefts = size - rights
    moved, rows = np.empty(size, np.int64), np.empty(size, np.int64)
    y, weights, keys = np.empty(size), np.empty(size), np.empty(lanes * size, np.int64)
    gone = 0
    for i in range(size):
        moved[i] = 2 * (gone if right[i] else i - gone) + right[i]
        at = np.uint64(lefts + gone if right[i] else i - gone)
        rows[at], y[at], weights[at] = sample.rows[i], sample.y[i], sample.weights[i]
        gone += right[i]

    low, high = 0, lanes * lefts
    for lane in range(lanes):
        for i in range(size):
            key = sample.keys[lane, i]
            move = moved[np.uint32(key)]
            side = move & 1
            keys[np.uint64(low + (high - low) * side)] = key & ~PLACE | move >> 1
            low, high = low + 1 - side, high + side
    return (
        Sample(rows[:lefts], y[:lefts], weights[:lefts], keys[:low].reshape(lanes, lefts)),
        Sample(rows[lefts:], y[lefts:], weights[lefts:], keys[low:].reshape(lanes, rights)),
    )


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
