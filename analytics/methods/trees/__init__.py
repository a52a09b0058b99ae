"""Decision trees. They share one store of nodes and one way of keeping rows sorted."""

METHODS = {"cart": "cart:Cart", "c50": "c50:C50", "chaid": "chaid:Chaid", "quest": "quest:Quest"}
