"""Decision trees. They share one store of nodes and one way of keeping rows sorted."""

METHODS = {"cart": "cart:Cart"}
