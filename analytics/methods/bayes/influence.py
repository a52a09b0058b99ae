"""How far the target's probabilities move when one input is summed out."""

from collections import defaultdict

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.methods.bayes.inference import Tables, posterior
from analytics.methods.bayes.model import NetworkModel
from analytics.methods.bayes.nodes import states_of
from analytics.methods.sampling import at_most

MAX_ROWS = 500


def influences(model: NetworkModel) -> dict[int, float]:
    """How far the target's probabilities move when each input is hidden, as shares that sum to 1.

    Hiding an input changes only the tables that hold it, so the work does not grow with the rest
    of the network. That is exact, unless a row lacks one of the input's neighbours as well.
    """
    rows, target, sizes = at_most(model.training, MAX_ROWS), model.tally.target, model.tally.sizes
    # An empty cell could not be divided out again.
    tables = {family: table.clip(1e-9) for family, table in model.probabilities.items()}
    states, families, moves = states_of(model.nodes, rows.x), defaultdict(list), {}
    for family in tables:
        for node in family:
            families[node].append(family)
    before = posterior(tables, sizes, states, target)
    for node in sorted(model.parents.keys() - {target}):
        neighbours = sorted({other for family in families[node] for other in family})
        near = {(family := (*model.parents[n], n)): tables[family] for n in neighbours}
        after = before * _hiding_ratio(near, sizes, states, node, target)
        moved = np.abs(after / after.sum(axis=1, keepdims=True).clip(1e-300) - before).sum(axis=1)
        moves[node] = round(float(np.average(moved, weights=rows.weights)), 12)
    total = sum(moves.values()) or 1
    return {node: move / total for node, move in moves.items()}


def _hiding_ratio(near: Tables, sizes: Ints, states: Ints, node: int, target: int) -> Floats:
    """What hiding `node` multiplies each class's probability by, in a network of only these tables."""
    nodes = sorted({target}.union(*near))
    index = {member: i for i, member in enumerate(nodes)}
    tables = {tuple(index[n] for n in family): table for family, table in near.items()}
    sizes, states = sizes[nodes], states[nodes]
    known = posterior(tables, sizes, states, index[target])
    states[index[node]] = sizes[index[node]]
    return np.asarray(posterior(tables, sizes, states, index[target]) / known.clip(1e-300))
