"""The rows at a node, kept sorted by every ordered input so that no node sorts again."""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.kernels import jit, jit_inner

# A key packs a value's rank above the row's place in its sample, so that a scan
# reads one array in order and still sees where the value changes.
PLACE = 2**32 - 1
MISSING = (2**31 - 1) << 32  # missing values sort last


class Inputs(NamedTuple):
    x: Floats  # fields by rows
    categories: Ints  # how many each field has; 0 for a number
    lane: Ints  # each field's row in `NodeRows.keys`; -1 for an unordered field
    classes: int  # 0 for a numeric target


class NodeRows(NamedTuple):
    rows: Ints  # columns of `Inputs.x`
    y: Floats
    weights: Floats
    keys: Ints  # a sorted row for each ordered field


def root_sample(cases: Cases, *, sort: bool = True) -> tuple[Inputs, NodeRows]:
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
    return inputs, NodeRows(rows, cases.y.astype(np.float64), np.array(cases.weights), keys)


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


@jit
def _label(bits: Ints, row_bits: int, keys: Ints) -> None:
    for row in range(len(bits)):
        size = bits[row] & (2**63 - 1)
        is_nan = size > 0x7FF << 52
        keys[row] = (-size if bits[row] < 0 and not is_nan else size) & ~row_bits | row


@jit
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


@jit_inner
def present_count(keys: Ints) -> int:
    """How many of one field's sorted keys have a value."""
    count = len(keys)
    while count and keys[count - 1] >= MISSING:
        count -= 1
    return count


@jit_inner
def cut_after(inputs: Inputs, sample: NodeRows, field: int, position: int) -> float:
    """Halfway between the value at a sorted position and the next."""
    keys = sample.keys[inputs.lane[field]]
    low = inputs.x[field, sample.rows[keys[position] & PLACE]]
    high = inputs.x[field, sample.rows[keys[position + 1] & PLACE]]
    middle: float = low / 2 + high / 2
    return middle if low <= middle < high else low


@jit
def totals_of(sample: NodeRows, classes: int) -> Floats:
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
