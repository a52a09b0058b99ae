"""Grows a C5.0-style tree, with any number of branches and with fractional rows."""

from math import log
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats
from analytics.kernels import kernel
from analytics.methods.trees.c50_search import best_cut, best_groups
from analytics.methods.trees.cart_search import BETTER, cut_split
from analytics.methods.trees.limits import Limits, leaf
from analytics.methods.trees.sample import Inputs, Sample, branch, cut_after
from analytics.methods.trees.store import NO_GAIN, NOWHERE, SPLIT, Node, Split, Tree, nowhere, pack
from analytics.methods.trees.surrogates import follow

GAIN, CHARGE, INFORMATION, SCORE, ELIGIBLE = range(5)


class Choosing(NamedTuple):
    least: float  # at least two branches must have this weight
    ratio: bool  # gain ratio, or else plain gain
    group: bool


@kernel
def grow(inputs: Inputs, root: Sample, limits: Limits, rules: Choosing) -> Tree:
    nodes = [leaf(root, inputs.classes, 0, limits)]
    splits: list[Split] = []
    waiting = [(0, 0, root)]
    while waiting:
        index, depth, sample = waiting.pop()
        node = nodes[index]
        if node.stop != NO_GAIN:
            continue
        tests, figures = weigh(inputs, sample, node, rules, 1.0 * rules.ratio)
        best, best_score = NOWHERE, 0.0
        for field in range(len(tests)):
            if figures[field, ELIGIBLE] and figures[field, SCORE] > best_score * BETTER:
                best, best_score = field, figures[field, SCORE]
        if best == NOWHERE:
            continue

        split, width = tests[best], 0
        for way in split.branches:
            width = max(width, way + 1)
        ways, sizes, known = nowhere(len(sample.rows)), np.zeros(width), 0.0
        follow(inputs, sample, split, ways)
        for i in range(len(ways)):
            if ways[i] != NOWHERE:
                sizes[ways[i]] += sample.weights[i]
                known += sample.weights[i]
        nodes[index] = Node(len(nodes), width, len(splits), 1, SPLIT, node.weight, node.totals)
        splits.append(Split(best, split.cuts, split.branches, NOWHERE, best_score))
        shares = np.empty(len(ways))
        for way in range(width):
            for i in range(len(ways)):
                shares[i] = sizes[way] / known if ways[i] == NOWHERE else ways[i] == way
            child = branch(sample, shares, depth + 1 < limits.depth)
            waiting.append((len(nodes), depth + 1, child))
            nodes.append(leaf(child, inputs.classes, depth + 1, limits))
    return pack(nodes, splits)


@kernel
def weigh(
    inputs: Inputs, sample: Sample, node: Node, rules: Choosing, to_beat: float
) -> tuple[list[Split], Floats]:
    """Every field's split, and its figures in bits. Only those with average gain or more are eligible."""
    fields, bits = len(inputs.lane), node.weight * log(2)
    tests, figures = [], np.zeros((fields, 5))
    summed, counted, none = 0.0, 0, Split(NOWHERE, np.empty(0), nowhere(0), NOWHERE, 0.0)
    for field in range(fields):
        split, lane = none, inputs.lane[field]
        if lane >= 0:
            found = best_cut(sample.keys[lane], sample, node.totals, rules.least, to_beat)
            if found[3] != NOWHERE:
                split = cut_split(field, cut_after(inputs, sample, field, found[3]), 0, 0.0)
        else:
            found, branches = best_groups(inputs, sample, field, rules.least, rules.group)
            if found[3] != NOWHERE:
                split = Split(field, none.cuts, branches, NOWHERE, 0.0)
        tests.append(split)
        gain, charge, information = found[0] / bits, found[1] / bits * rules.ratio, found[2] / bits
        figures[field, GAIN], figures[field, CHARGE] = gain, charge
        figures[field, INFORMATION] = information
        if gain - charge > 1e-9:
            figures[field, SCORE] = (gain - charge) / information if rules.ratio else gain
            summed, counted = summed + gain - charge, counted + 1
    for field in range(fields):
        net = figures[field, GAIN] - figures[field, CHARGE]
        figures[field, ELIGIBLE] = net > 1e-9 and net * counted * BETTER >= summed
    return tests, figures
