"""The rows at a node, kept sorted by every ordered input so that no node sorts again.

Each order is an array of keys, `rank of the value << 32 | index of the row in the node`, with
missing values last. So a search for a cut reads one array from end to end, and never the values.
Only this module looks inside a key. Its sort is several times as fast as a stable `np.argsort`.
"""

from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.kernels import jit, jit_inline, jit_inner
from analytics.methods.partitioning.nodes import NONE

INDEX_BITS = 2**32 - 1
MISSING_RANK = 2**31 - 1


class Inputs(NamedTuple):
    x: Floats  # fields by rows
    categories: Ints  # how many each field has; 0 for a number
    key_row: Ints  # each field's row in `NodeRows.keys`; NONE if it is unordered
    classes: int  # 0 for a numeric target


class NodeRows(NamedTuple):
    rows: Ints  # columns of `Inputs.x`
    y: Floats
    weights: Floats
    keys: Ints  # ordered fields by rows


@jit_inner
def index_of(key: int) -> np.uint32:
    return np.uint32(key)  # unsigned, which spares numba a check for a negative index


@jit_inner
def values_differ(key: int, other: int) -> bool:
    return key ^ other > INDEX_BITS


@jit_inner
def count_known(keys: Ints) -> int:
    count = len(keys)
    while count and keys[count - 1] >> 32 == MISSING_RANK:
        count -= 1
    return count


@jit_inner
def cut_after(inputs: Inputs, sample: NodeRows, field: int, position: int) -> float:
    """Halfway between the value at a sorted position and the next."""
    keys = sample.keys[inputs.key_row[field]]
    low = inputs.x[field, sample.rows[index_of(keys[position])]]
    high = inputs.x[field, sample.rows[index_of(keys[position + 1])]]
    middle = low / 2 + high / 2
    return middle if low <= middle < high else low


@jit
def totals_of(sample: NodeRows, classes: int) -> Floats:
    """The weight of each class; for a number, its weight, mean and sum of squared deviations."""
    y, weights, totals = sample.y, sample.weights, np.zeros(classes or 3)
    if classes:
        for i in range(len(y)):
            totals[int(y[i])] += weights[i]
    elif len(y):
        weight = total = squares = 0.0
        for i in range(len(y)):
            weight += weights[i]
            total += weights[i] * (y[i] - y[0])
        mean = y[0] + total / weight
        for i in range(len(y)):
            squares += weights[i] * (y[i] - mean) ** 2
        totals[0], totals[1], totals[2] = weight, mean, squares
    return totals


def root_sample(cases: Cases, sort: bool) -> tuple[Inputs, NodeRows]:
    x = np.ascontiguousarray(cases.x.T)
    ordered = np.array([sort and variable.ordered for variable in cases.inputs], np.bool_)
    key_row = np.where(ordered, ordered.cumsum(dtype=np.int64) - 1, NONE)
    keys = np.empty((ordered.sum(), len(cases)), np.int64)
    for field in np.flatnonzero(ordered):
        _sort(x[field], keys[key_row[field]])
    categories = np.array([len(variable.categories) for variable in cases.inputs], np.int64)
    rows = np.arange(len(cases), dtype=np.int64)
    root = NodeRows(rows, cases.y.astype(np.float64), np.array(cases.weights), keys)
    return Inputs(x, categories, key_row, cases.classes), root


def _sort(values: Floats, keys: Ints) -> None:
    """Sort the values as integers whose last bits hold their row, unless those bits mattered."""
    row_bits = (1 << len(values).bit_length()) - 1
    _as_integers(values.view(np.int64), row_bits, keys)
    keys.sort()
    if not _rank(values, row_bits, keys):
        keys[:] = np.argsort(values)
        _rank(values, row_bits, keys)


@jit
def _as_integers(bits: Ints, row_bits: int, keys: Ints) -> None:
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
        keys[i] = (MISSING_RANK if np.isnan(value) else rank) << 32 | row
    return in_order


@jit
def split_rows(sample: NodeRows, branches: Ints, shares: Floats, sort: bool) -> list[NodeRows]:
    """The rows of each branch, with keys if `sort`. A row whose branch is NONE is shared by all."""
    width, orders = len(shares), len(sample.keys) if sort else 0
    # A child holds the shared rows, then its own. The last count is of the shared ones.
    counts, starts = np.zeros(width + 1, np.int64), np.zeros(width + 1, np.int64)
    moves = np.empty(len(branches), np.int32)  # index in the child << 1 | last bit of the branch
    for i in range(len(branches)):
        moves[i] = counts[branches[i]] << 1 | branches[i] & 1
        counts[branches[i]] += 1
    for b in range(width):
        starts[b + 1] = starts[b] + counts[b] + counts[NONE] * (shares[b] > 0)

    size, shared = starts[width], counts[NONE]
    rows, y, weights = np.empty(size, np.int64), np.empty(size), np.empty(size)
    for i in range(len(branches)):
        if branches[i] != NONE:
            moves[i] += shared << 1
            j = np.uint64(starts[branches[i]] + (moves[i] >> 1))
            rows[j], y[j], weights[j] = sample.rows[i], sample.y[i], sample.weights[i]
            continue
        for b in range(width):
            if shares[b]:
                j = np.uint64(starts[b] + (moves[i] >> 1))
                rows[j], y[j] = sample.rows[i], sample.y[i]
                weights[j] = sample.weights[i] * shares[b]

    keys, children = np.empty(orders * size, np.int64), []
    for b in range(width):
        start, end = starts[b], starts[b + 1]
        own_keys = keys[orders * start : orders * end].reshape(orders, end - start)
        children.append(NodeRows(rows[start:end], y[start:end], weights[start:end], own_keys))
        starts[b] *= orders
    for order in range(orders):  # copying the keys in order keeps every child's in order
        if width == 2 and not shared:
            _copy_keys_in_two(sample.keys[order], moves, starts, keys)
        else:
            _copy_keys(sample.keys[order], moves, branches, shares, starts, keys)
    return children


@jit_inline
def _copy_keys(
    old: Ints, moves: Ints, branches: Ints, shares: Floats, ends: Ints, new: Ints
) -> None:
    for i in range(len(old)):
        key, own = old[i] & ~INDEX_BITS | moves[index_of(old[i])] >> 1, branches[index_of(old[i])]
        if own != NONE:
            new[ends[own]] = key
            ends[own] += 1
        for b in range(len(shares) if own == NONE else 0):
            if shares[b]:
                new[ends[b]] = key
                ends[b] += 1


@jit_inline
def _copy_keys_in_two(old: Ints, moves: Ints, ends: Ints, new: Ints) -> None:
    """The usual case, with no `if` for the processor to mispredict."""
    left, right = ends[0], ends[1]
    for i in range(len(old)):
        move = moves[index_of(old[i])]
        side = move & 1
        new[np.uint64(left + (right - left) * side)] = old[i] & ~INDEX_BITS | move >> 1
        left, right = left + 1 - side, right + side
    ends[0], ends[1] = left, right
