"""Surrogates: splits on other fields that mimic a two-way split, for rows that lack its field."""

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.kernels import jit_inline, jit_inner
from analytics.methods.partitioning.nodes import NOWHERE, Split, cut_split
from analytics.methods.partitioning.sample import PLACE, Inputs, NodeRows, cut_after, present_count


@jit_inline
def find_surrogates(
    inputs: Inputs, sample: NodeRows, primary: int, ways: Ints, most: int
) -> list[Split]:
    """Best first. Each must agree more often than sending every row down the larger branch."""
    pull = np.zeros(len(ways))  # a row's weight: positive if it went left, negative if right
    total = net = 0.0
    for i in range(len(ways)):
        if ways[i] != NOWHERE:
            pull[i] = sample.weights[i] * (1 - 2 * ways[i])
            total += sample.weights[i]
            net += pull[i]
    majority = (total + abs(net)) / 2 / total

    found: list[Split] = []
    for field in range(len(inputs.lane)):
        if field == primary:
            continue
        mimic = (
            _mimic_by_cut(inputs, sample, field, pull, total, net)
            if inputs.lane[field] >= 0
            else _mimic_by_category(inputs, sample, field, pull, total)
        )
        if mimic.strength > majority + 1e-9:
            found.append(mimic)
            place = len(found) - 1
            while place and found[place - 1].strength < mimic.strength - 1e-9:
                found[place], found[place - 1] = found[place - 1], mimic
                place -= 1
            if len(found) > most:
                found.pop()
    return found


@jit_inner
def _mimic_by_cut(
    inputs: Inputs, sample: NodeRows, field: int, pull: Floats, total: float, net: float
) -> Split:
    keys = sample.keys[inputs.lane[field]]
    present, weight = present_count(keys), total
    for i in range(present, len(keys)):
        weight -= abs(pull[keys[i] & PLACE])
        net -= pull[keys[i] & PLACE]
    best, position, below = 0.0, NOWHERE, 0.0
    for i in range(present - 1):
        below += pull[np.uint32(keys[i])]
        lead = 2 * below - net  # agreements less disagreements, if low values go left
        if (abs(lead) > abs(best) + 1e-9 * total) & ((keys[i] ^ keys[i + 1]) > PLACE):
            best, position = lead, i
    if position == NOWHERE:
        return cut_split(field, 0.0, 0, 0.0)
    cut = cut_after(inputs, sample, field, position)
    return cut_split(field, cut, int(best < 0), (weight + abs(best)) / 2 / total)


@jit_inner
def _mimic_by_category(
    inputs: Inputs, sample: NodeRows, field: int, pull: Floats, total: float
) -> Split:
    net, weight = np.zeros(inputs.categories[field]), 0.0
    for i in range(len(pull)):
        value = inputs.x[field, sample.rows[i]]
        if not np.isnan(value):
            net[int(value)] += pull[i]
            weight += abs(pull[i])
    sides, lead = np.empty(len(net), np.int32), 0.0
    for c in range(len(net)):
        lead += abs(net[c])
        sides[c] = NOWHERE if net[c] == 0 else net[c] < 0
    return Split(field, np.empty(0), sides, NOWHERE, (weight + lead) / 2 / total)
