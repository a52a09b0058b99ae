"""Association rules: which items are found together in baskets.

`recognition.py` finds how a table holds its baskets, and `layouts.py` reads them. `itemsets.py`
finds the frequent item sets, from which `rules.py` makes the rules.
"""

METHODS = {"association": "method:AssociationMining"}
