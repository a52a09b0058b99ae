"""Surrogates: splits on other fields that mimic a two-way split, for rows that lack its field.

Agreement is the share of the weight that both send the same way. `signed` holds each row's weight,
positive if it went left and negative if right, so its sums are agreements less disagreements.
"""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_inline, jit_inner
from analytics.methods.partitioning.nodes import NONE, Split, binary_split
from analytics.methods.partitioning.sample import (
    Inputs,
    NodeRows,
    count_known,
    cut_after,
    index_of,
    values_differ,
)


@jit_inline
def find_surrogates(
    inputs: Inputs, sample: NodeRows, primary: int, branches: Ints, most: int
) -> list[Split]:
    """Best first. Each must agree more often than sending every row down the larger branch."""
    signed, total, net = np.zeros(len(branches)), 0.0, 0.0
    for i in range(len(branches)):
        if branches[i] != NONE:
            signed[i] = sample.weights[i] * (1 - 2 * branches[i])
            total += sample.weights[i]
            net += signed[i]
    majority = (total + abs(net)) / 2 / total

    found: list[Split] = []
    for field in range(len(inputs.x)):
        if field == primary:
            continue
        if inputs.key_row[field] == NONE:
            split = _by_category(inputs, sample, field, signed, total)
        else:
            split = _by_cut(inputs, sample, field, signed, total, net)
        if split.strength > majority + 1e-9:
            found.append(split)
            i = len(found) - 1
            while i and found[i - 1].strength < split.strength - 1e-9:
                found[i], found[i - 1] = found[i - 1], split
                i -= 1
            if len(found) > most:
                found.pop()
    return found


@jit_inner
def _by_cut(
    inputs: Inputs, sample: NodeRows, field: int, signed: Floats, total: float, net: float
) -> Split:
    keys = sample.keys[inputs.key_row[field]]
    known, weight = count_known(keys), total
    for i in range(known, len(keys)):
        weight -= abs(signed[index_of(keys[i])])
        net -= signed[index_of(keys[i])]
    best, position, below = 0.0, NONE, 0.0
    for i in range(known - 1):
        below += signed[index_of(keys[i])]
        lead = 2 * below - net  # if low values go left
        if (abs(lead) > abs(best) + 1e-9 * total) & values_differ(keys[i], keys[i + 1]):
            best, position = lead, i
    if position == NONE:
        return binary_split(field, 0.0, 0, 0.0)
    cut = cut_after(inputs, sample, field, position)
    return binary_split(field, cut, int(best < 0), (weight + abs(best)) / 2 / total)


@jit_inner
def _by_category(
    inputs: Inputs, sample: NodeRows, field: int, signed: Floats, total: float
) -> Split:
    net, weight = np.zeros(inputs.categories[field]), 0.0
    for i in range(len(signed)):
        value = inputs.x[field, sample.rows[i]]
        if not np.isnan(value):
            net[int(value)] += signed[i]
            weight += abs(signed[i])
    branches, lead = np.empty(len(net), np.int32), 0.0
    for c in range(len(net)):
        lead += abs(net[c])
        branches[c] = NONE if net[c] == 0 else net[c] < 0
    return Split(field, np.empty(0), branches, NONE, (weight + lead) / 2 / total)
