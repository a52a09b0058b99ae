"""A Bayesian network's beliefs, by going through every case that could happen.

    P(x1, ..., xp) is the product over the nodes of P(xi | the parents of xi)

Cases that disagree with the evidence are ruled out, and the rest are scaled to add up to 1.
Each node is no (0) or yes (1). The cases double with each node, so this suits only small networks.
"""

from collections.abc import Mapping
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class YesNoNode(NamedTuple):
    parents: tuple[str, ...]
    table: ArrayLike  # P(yes), with an axis for each parent


Network = Mapping[str, YesNoNode]


def chance_of(case: Mapping[str, int], network: Network) -> float:
    """The probability that every node is as the case says."""
    chance = 1.0
    for name, (parents, table) in network.items():
        yes = np.asarray(table)[tuple(case[parent] for parent in parents)]
        chance *= yes if case[name] else 1 - yes
    return chance


def beliefs(network: Network, evidence: Mapping[str, int]) -> dict[str, float]:
    """P(yes | the evidence) for every node."""
    total, yes = 0.0, dict.fromkeys(network, 0.0)
    for states in product((0, 1), repeat=len(network)):
        case = dict(zip(network, states, strict=True))
        if all(case[name] == seen for name, seen in evidence.items()):
            chance = chance_of(case, network)
            total += chance
            for name in network:
                yes[name] += chance * case[name]
    return {name: yes[name] / total for name in network}
