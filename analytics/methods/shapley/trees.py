"""Exact Shapley values of any model whose outputs are a sum of trees."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.progress import report_progress
from analytics.kernels import jit
from analytics.methods.forests.boosted_model import BoostedModel
from analytics.methods.forests.forest import ForestModel
from analytics.methods.forests.growth import LEAF, BinnedTree
from analytics.methods.forests.routing import branches_of, leaves_of
from analytics.methods.partitioning.nodes import NONE, Tree, branch_of, split_at
from analytics.methods.shapley.game import Attribution
from analytics.methods.shapley.quadrature import NOBODY, PlayedTree, add_values
from analytics.methods.trees.model import TreeModel

ROWS_AT_ONCE = 256  # so that the kernel's arrays stay in the processor's cache


class Routing(NamedTuple):
    """How some rows go down a tree. The same player decides each split for them all."""

    rows: Ints | slice
    tree: PlayedTree
    branches: Ints  # splits by rows


class TreeTerm(NamedTuple):
    """One of the trees that are added up."""

    values: Floats  # nodes by outputs
    leaf_shares: Floats  # of the training rows; 0 at other nodes
    is_leaf: np.ndarray
    route: Callable[[np.ndarray], Iterator[Routing]]  # takes fields by rows


@dataclass(frozen=True)
class TreeSum:
    terms: Sequence[TreeTerm]
    constant: Floats  # for each output
    players: int
    recode: Callable[[Floats], np.ndarray]  # coded rows as the trees read them: fields by rows

    def __call__(self, x: Floats, mix: Floats) -> Attribution:
        base, centred = float(self.constant @ mix), []
        for term in self.terms:
            values = term.values @ mix
            mean = float(term.leaf_shares @ values)
            base += mean
            centred.append((values - mean) * term.is_leaf)  # or a large mean would cost digits
        found = np.empty((len(x), self.players))
        for start in range(0, len(x), ROWS_AT_ONCE):
            report_progress(start / len(x), f"{start:,} of {len(x):,} rows explained")
            by_field = self.recode(x[start : start + ROWS_AT_ONCE])
            totals = np.zeros((self.players + 1, by_field.shape[1]))
            for term, values in zip(self.terms, centred, strict=True):
                for rows, tree, branches in term.route(by_field):
                    own = np.ascontiguousarray(totals[:, rows])
                    add_values(tree, values, branches, own)
                    totals[:, rows] = own
            found[start : start + ROWS_AT_ONCE] = totals[:NOBODY].T
        return Attribution(base, found)


def of_forest(model: ForestModel, background: Cases, player_of: Ints) -> TreeSum:
    """Its outputs are the model's estimates."""
    size = len(model.trees)
    valued = [(tree, _columns(model.from_votes(tree.values)) / size) for tree in model.trees]
    return _of_binned(model, valued, np.zeros(background.classes or 1), background, player_of)


def of_boosting(model: BoostedModel, background: Cases, player_of: Ints) -> TreeSum:
    """Its outputs are the number, or the scores whose softmax gives the probabilities."""
    # Of two classes, only the second has a score.
    outputs = np.eye(background.classes or 1)[-len(model.intercepts) :] * model.scale.spread
    valued = [
        (tree, model.rate * tree.values * output)
        for trees in model.rounds
        for tree, output in zip(trees, outputs, strict=True)
    ]
    constant = model.intercepts @ outputs + model.scale.centre
    return _of_binned(model, valued, constant, background, player_of)


def of_trees(
    valued: Sequence[tuple[TreeModel, Floats]], background: Cases, player_of: Ints
) -> TreeSum:
    """The sum of these trees, each with the given outputs at its nodes."""
    terms = []
    for model, values in valued:
        nodes, weight = model.tree, model.tree.weight
        if not model.fractional:  # if it is, the tree's own weights are part of its predictions
            weight = _leaf_weights(model.leaves_of(background.x), background, len(weight))
        unplayed = np.zeros(len(weight), np.int64)
        tree = played_tree(nodes.first_child, nodes.n_children, unplayed, weight)
        route = partial(_route_with_surrogates, model, tree, player_of)
        terms.append(tree_term(tree, _columns(values), weight, route))
    constant = np.zeros(background.classes or 1)
    return TreeSum(terms, constant, int(player_of.max()) + 1, lambda x: np.ascontiguousarray(x.T))


def _of_binned(
    model: ForestModel | BoostedModel,
    valued: Sequence[tuple[BinnedTree, Floats]],
    constant: Floats,
    background: Cases,
    player_of: Ints,
) -> TreeSum:
    binned, terms = model.bins.of(background.x), []
    for nodes, values in valued:
        is_split = nodes.field != LEAF
        weight = _leaf_weights(leaves_of(nodes, binned), background, len(values))
        tree = played_tree(nodes.child, 2 * is_split, player_of[nodes.field], weight)
        route = partial(_route_by_bins, tree, nodes.field[is_split], nodes.left_bins[is_split])
        terms.append(tree_term(tree, values, weight, route))
    return TreeSum(terms, constant, int(player_of.max()) + 1, model.bins.of)


def _leaf_weights(leaves: Ints, rows: Cases, nodes: int) -> Floats:
    return np.asarray(np.bincount(leaves, rows.weights, nodes), np.float64)


def _columns(estimates: Floats) -> Floats:
    return estimates.reshape(len(estimates), -1)


def played_tree(first_child: Ints, n_children: Ints, player: Ints, weight: Floats) -> PlayedTree:
    """Only the leaves' weights are read. Where no training row reaches a split, its branches share alike."""
    links = [np.ascontiguousarray(part, np.int64) for part in (first_child, n_children, player)]
    tree = PlayedTree(links[0], links[1], links[2], np.ones(len(weight)))
    _set_shares(tree, np.array(weight, np.float64))
    return tree


@jit
def _set_shares(tree: PlayedTree, weight: Floats) -> None:
    for node in range(len(weight) - 1, -1, -1):
        first, size = tree.first_child[node], tree.n_children[node]
        if size:
            weight[node] = weight[first : first + size].sum()
        for child in range(first, first + size):
            tree.share[child] = weight[child] / weight[node] if weight[node] else 1 / size


def tree_term(
    tree: PlayedTree, values: Floats, weight: Floats, route: Callable[..., Iterator[Routing]]
) -> TreeTerm:
    is_leaf = tree.n_children == 0
    return TreeTerm(values, is_leaf * weight / weight[is_leaf].sum(), is_leaf, route)


def _route_by_bins(
    tree: PlayedTree, fields: Ints, left_bins: Ints, binned: Ints
) -> Iterator[Routing]:
    yield Routing(slice(None), tree, branches_of(fields, left_bins, binned))


def _route_with_surrogates(
    model: TreeModel, tree: PlayedTree, player_of: Ints, x: Floats
) -> Iterator[Routing]:
    """Where a surrogate places a row, its field gets the credit, and not the one that is missing."""
    nodes = model.tree
    splits = np.flatnonzero(nodes.n_children)
    branches, fields = _decisions(nodes, splits, x, model.fractional)
    players = np.where(fields == NONE, NOBODY, player_of[fields])
    alike = defaultdict(list)
    for row, pattern in enumerate(players.T):
        alike[pattern.tobytes()].append(row)
    for rows in map(np.array, alike.values()):
        player = tree.player.copy()
        player[splits] = players[:, rows[0]]
        yield Routing(rows, tree._replace(player=player), branches.take(rows, axis=1))


@jit
def _decisions(tree: Tree, splits: Ints, x: Floats, fractional: bool) -> tuple[Ints, Ints]:
    """At each of these nodes, the branch that each row would take and the field that settles it."""
    branches = np.empty((len(splits), x.shape[1]), np.int64)
    fields = np.empty((len(splits), x.shape[1]), np.int64)
    for i, node in enumerate(splits):
        primary, first, largest = tree.first_split[node], tree.first_child[node], 0
        for branch in range(tree.n_children[node]):
            if tree.weight[first + branch] > tree.weight[first + largest]:
                largest = branch
        for row in range(x.shape[1]):
            branches[i, row], fields[i, row] = largest, NONE if fractional else tree.field[primary]
            for j in range(primary, primary + tree.n_splits[node]):
                branch = branch_of(split_at(tree, j), x[tree.field[j], row])
                if branch != NONE:
                    branches[i, row], fields[i, row] = branch, tree.field[j]
                    break
    return branches, fields
