"""Decision trees. A good order in which to read them:

1. `method`: the options that all have, and the steps of a fit.
2. `growth`: the loop that grows a tree, with `store` for its nodes and `sample` for their rows.
3. One algorithm: `cart`, `c50`, `chaid` or `quest`, and the modules that share its prefix.
4. `pruning` with its `risks`, then `model` for how a row is predicted.

The rest writes the report, or lets a person grow the tree by hand.
"""

METHODS = {
    "cart": "algorithms.cart:Cart",
    "c50": "algorithms.c50:C50",
    "chaid": "algorithms.chaid:Chaid",
    "quest": "algorithms.quest:Quest",
}
