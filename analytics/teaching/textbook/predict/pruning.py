"""Cost-complexity pruning (Breiman and others, 1984): cut off the weakest branch, and repeat.

A branch is worth the errors that it saves, for each leaf that it adds:

    alpha = (errors of its top node as a leaf - errors of its leaves) / (its leaves - 1)

`children` gives the two children of each node that is split, and node 0 is the root. `errors` gives
the training rows that each node would get wrong as a leaf. Cross-validation picks one of the trees.
"""

from collections.abc import Iterator

from analytics.arrays import Floats

Children = dict[int, tuple[int, int]]


def leaves_under(node: int, children: Children) -> list[int]:
    if node not in children:
        return [node]
    left, right = children[node]
    return leaves_under(left, children) + leaves_under(right, children)


def worth(node: int, children: Children, errors: Floats) -> float:
    leaves = leaves_under(node, children)
    return (errors[node] - sum(errors[leaf] for leaf in leaves)) / (len(leaves) - 1)


def cut_off(node: int, children: Children) -> None:
    """Make the node a leaf."""
    for child in children.pop(node, ()):
        cut_off(child, children)


def prune(children: Children, errors: Floats) -> Iterator[tuple[int, float, Children]]:
    """Yield each node that becomes a leaf, its alpha, and the tree that is left."""
    children = dict(children)
    while children:
        alphas = {node: worth(node, children, errors) for node in children}
        weakest = min(alphas, key=lambda node: alphas[node])
        cut_off(weakest, children)
        yield weakest, alphas[weakest], dict(children)
