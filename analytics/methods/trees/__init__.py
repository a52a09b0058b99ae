"""Decision trees. A good order in which to read them:

1. `teaching.textbook.predict.cart` and `chaid`: the ideas, in plain NumPy.
2. `method`: the options that all trees have, and the steps of a fit.
3. `partitioning.growth`: the loop that grows a tree, over `nodes` and `sample` beside it.
4. `grower`, then one of `algorithms`, with the modules that share its prefix.
5. `pruning` with its `risks`, then `model` for how a row is predicted.

The rest writes the report, or lets a person grow the tree by hand.
"""

METHODS = {
    "cart": "algorithms.cart:Cart",
    "c50": "algorithms.c50:C50",
    "chaid": "algorithms.chaid:Chaid",
    "quest": "algorithms.quest:Quest",
}
