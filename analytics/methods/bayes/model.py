"""A fitted Bayesian network: a table of probabilities for each node.

P(all the nodes) is the product over the nodes of P(node | its parents).
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from analytics.arrays import Floats, Ints
from analytics.base.cases import Cases
from analytics.base.model import Model
from analytics.methods.bayes.counting import Tally
from analytics.methods.bayes.inference import posterior
from analytics.methods.bayes.nodes import NetworkNode, states_of
from analytics.methods.bayes.structure import Parents
from analytics.withheld import withheld
from analytics.words import count


@dataclass(eq=False)
class NetworkModel(Model):
    fallback = "the other inputs, with the unknown one summed out"

    training: Cases
    nodes: list[NetworkNode]  # one for each input, whether in the network or not, then the target's
    tally: Tally
    parents: Parents
    smoothing: float

    def __post_init__(self) -> None:
        super().__init__(self.training)
        families = [(*parents, node) for node, parents in self.parents.items()]
        self.counts = {family: self.tally.table(family) for family in families}
        self.probabilities = {family: self._smoothed(family) for family in families}

    @property
    def size(self) -> str:
        return count(len(self.arrows), "arrow")

    @property
    def unused_inputs(self) -> list[str]:
        return [name for node, name in enumerate(self.training.names) if node not in self.parents]

    @cached_property
    def class_shares(self) -> Floats:
        return _shares(self.tally.table([self.tally.target]))

    def scoring_state(self) -> dict[str, Any]:
        tally = self.tally._replace(**withheld("states", "weights"))
        return super().scoring_state() | {"tally": tally, "class_shares": self.class_shares}

    def _smoothed(self, family: tuple[int, ...]) -> Floats:
        """Each line of a table gains `smoothing` imaginary rows for each state (Laplace).

        Where a node has parents besides the target, those rows are spread as they would be without
        them, so that a thinly filled line falls back on the simpler table.
        """
        counts, pseudocounts = self.counts[family], np.array(self.smoothing)
        others = tuple(axis for axis, node in enumerate(family[:-1]) if node != self.tally.target)
        if others:
            simpler = _shares(counts.sum(axis=others, keepdims=True) + self.smoothing)
            pseudocounts = self.smoothing * counts.shape[-1] * simpler
        return _shares(counts + pseudocounts)

    def node_name(self, node: int) -> str:
        return self.nodes[node].variable.name

    @property
    def arrows(self) -> list[tuple[str, str]]:
        """(parent, child), by name."""
        return [
            (self.node_name(parent), self.node_name(node))
            for node, parents in self.parents.items()
            for parent in parents
        ]

    def posterior(self, states: Ints, node: int) -> Floats:
        """Cases by the node's states: their probabilities, given whatever each case has known."""
        return posterior(self.probabilities, self.tally.sizes, states, node)

    def estimate(self, x: Floats) -> Floats:
        posteriors = self.posterior(states_of(self.nodes, x), self.tally.target)
        # Without smoothing, a pattern that training never saw can rule out every class.
        if (impossible := ~posteriors.any(axis=1)).any():
            posteriors[impossible] = self.class_shares
        return posteriors


def _shares(counts: Floats) -> Floats:
    """Along the last axis. Where nothing was counted, every state is as likely as the next."""
    totals = counts.sum(axis=-1, keepdims=True)
    return np.asarray(counts / totals) if totals.all() else _shares(counts + (totals == 0))
