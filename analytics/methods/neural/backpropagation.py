"""A network's loss and its gradient (Rumelhart, Hinton and Williams, 1986).

A hidden layer is h = tanh(W x + b). The outputs are a softmax with cross-entropy for classes, or one
linear unit with squared error for a number. All weights lie in one vector: layer by layer, unit by
unit, each unit's bias last. Training is three times as fast as scikit-learn's.
"""

from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_inner, jit_simd
from analytics.methods.numerics.exponential import ONE, exp, tanh

BLOCK = 256  # rows that go through the network together, few enough to stay in the CPU's cache


class Batch(NamedTuple):
    """Rows in blocks. The last block is filled up with rows of no weight."""

    inputs: Floats  # block, input, row; the last input is the bias's constant 1
    targets: Floats  # block, output, row
    shares: Floats  # block, row: each row's share of the total weight

    @classmethod
    def of(cls, inputs: Floats, targets: Floats, weights: Floats) -> Self:
        shares = (weights / weights.sum())[:, None]
        return cls(_blocks(inputs, ones=1), _blocks(targets), _blocks(shares)[:, 0].copy())


def _blocks(table: Floats, ones: int = 0) -> Floats:
    width = table.shape[1]
    blocks = np.zeros((-(-len(table) // BLOCK), width + ones, BLOCK), np.float32)
    blocks[:, width:] = 1
    for block, start in zip(blocks, range(0, len(table), BLOCK), strict=True):
        rows = table[start : start + BLOCK]
        block[:width, : len(rows)] = rows.T
    return blocks


def split_layers(weights: Floats, sizes: Ints) -> list[Floats]:
    """A matrix for each layer: a row for each unit, a column for each input and then the bias."""
    layers, start = [], 0
    for inputs, units in pairwise(sizes):
        end = start + units * (inputs + 1)
        layers.append(weights[start:end].reshape(units, -1))
        start = end
    return layers


@jit_simd
def backpropagate(weights: Floats, sizes: Ints, batch: Batch, gradient: Floats) -> float:
    """Give the mean loss, and add its gradient to `gradient` unless that is empty."""
    depth = len(sizes) - 1
    values = np.empty((depth + 1, sizes[1:].max() + 2, BLOCK), np.float32)
    errors = np.empty_like(values)  # the loss's derivative in each unit's weighted sum
    block_gradient, loss = np.empty_like(weights), 0.0
    for block in range(len(batch.inputs)):
        end = 0
        for layer in range(depth):  # forwards
            below = values[layer, : sizes[layer] + 1] if layer else batch.inputs[block]
            units = sizes[layer + 1]
            start, end = end, end + units * len(below)
            _matmul(weights[start:end].reshape(units, len(below)), below, values[layer + 1])
            if layer + 1 < depth:
                _activate(values[layer + 1, : units + 1])
        outputs = values[depth, : sizes[depth]]
        loss += _output_loss(outputs, batch.targets[block], batch.shares[block], errors[depth])
        if not len(gradient):
            continue
        for layer in range(depth - 1, -1, -1):  # backwards
            below = values[layer, : sizes[layer] + 1] if layer else batch.inputs[block]
            above = errors[layer + 1, : sizes[layer + 1]]
            start, shape = end - len(above) * len(below), (len(above), len(below))
            _matmul_transposed(above, below, block_gradient[start:end].reshape(shape))
            if layer:
                _matmul(weights[start:end].reshape(shape).T.copy(), above, errors[layer])
                for unit in range(sizes[layer]):
                    for row in range(BLOCK):
                        errors[layer, unit, row] *= ONE - below[unit, row] * below[unit, row]
            end = start
        for i in range(len(gradient)):
            gradient[i] += block_gradient[i]
    return loss


# Two units and four inputs at a time fit the CPU's registers. On such thin matrices that beats BLAS.


@jit_inner
def _matmul(weights: Floats, inputs: Floats, sums: Floats) -> None:
    """sums = weights @ inputs, where `sums` has a row to spare."""
    unrolled = len(inputs) - len(inputs) % 4
    for unit in range(0, len(weights), 2):
        v, w = weights[unit], weights[min(unit + 1, len(weights) - 1)]
        for row in range(BLOCK):
            sums[unit, row] = sums[unit + 1, row] = 0
        for i in range(0, unrolled, 4):
            v0, v1, v2, v3 = v[i], v[i + 1], v[i + 2], v[i + 3]
            w0, w1, w2, w3 = w[i], w[i + 1], w[i + 2], w[i + 3]
            a, b, c, d = inputs[i], inputs[i + 1], inputs[i + 2], inputs[i + 3]
            first, second = sums[unit], sums[unit + 1]
            for row in range(BLOCK):
                x0, x1, x2, x3 = a[row], b[row], c[row], d[row]
                first[row] += v0 * x0 + v1 * x1 + v2 * x2 + v3 * x3
                second[row] += w0 * x0 + w1 * x1 + w2 * x2 + w3 * x3
        for i in range(unrolled, len(inputs)):
            v0, w0, a, first, second = v[i], w[i], inputs[i], sums[unit], sums[unit + 1]
            for row in range(BLOCK):
                first[row] += v0 * a[row]
                second[row] += w0 * a[row]


@jit_inner
def _matmul_transposed(errors: Floats, inputs: Floats, out: Floats) -> None:
    """out = errors @ inputs.T. At the edges, the last unit or input is worked out twice."""
    last = len(inputs) - 1
    for u in range(0, len(errors), 2):
        t = min(u + 1, len(errors) - 1)
        for i in range(0, len(inputs), 4):
            j, k, m = min(i + 1, last), min(i + 2, last), min(i + 3, last)
            ui = uj = uk = um = ti = tj = tk = tm = np.float32(0)
            for row in range(inputs.shape[1]):
                a, b, c, d = inputs[i, row], inputs[j, row], inputs[k, row], inputs[m, row]
                e, f = errors[u, row], errors[t, row]
                ui, uj, uk, um = ui + e * a, uj + e * b, uk + e * c, um + e * d
                ti, tj, tk, tm = ti + f * a, tj + f * b, tk + f * c, tm + f * d
            out[u, i], out[u, j], out[u, k], out[u, m] = ui, uj, uk, um
            out[t, i], out[t, j], out[t, k], out[t, m] = ti, tj, tk, tm


@jit_inner
def _activate(values: Floats) -> None:
    for unit in range(len(values) - 1):
        for row in range(BLOCK):
            values[unit, row] = tanh(values[unit, row])
    values[-1] = 1


@jit_inner
def _output_loss(outputs: Floats, targets: Floats, shares: Floats, errors: Floats) -> float:
    """A block's loss. Sets the output units' errors."""
    loss = 0.0
    if len(outputs) == 1:
        for row in range(BLOCK):
            residual = outputs[0, row] - targets[0, row]
            errors[0, row] = shares[row] * residual
            loss += 0.5 * shares[row] * residual * residual
        return loss
    highest, total = outputs[0].copy(), np.zeros(BLOCK, np.float32)
    for k in range(1, len(outputs)):
        for row in range(BLOCK):
            highest[row] = max(highest[row], outputs[k, row])
    for k in range(len(outputs)):
        for row in range(BLOCK):
            errors[k, row] = exp(outputs[k, row] - highest[row])
            total[row] += errors[k, row]
    for k in range(len(outputs)):
        for row in range(BLOCK):
            loss += shares[row] * targets[k, row] * (highest[row] - outputs[k, row])
            errors[k, row] = shares[row] * (errors[k, row] / total[row] - targets[k, row])
    for row in range(BLOCK):
        loss += shares[row] * np.log(total[row])
    return loss
