"""Simulated supermarket baskets, in which a few rules are planted and all else is independent."""

import numpy as np
import pandas as pd

from data.catalogue import Sample

# The chance that a basket holds each item for no other reason.
ITEMS = {
    "milk": 0.55, "bread": 0.35, "bananas": 0.3, "eggs": 0.25, "apples": 0.2, "cheese": 0.18,
    "potatoes": 0.17, "coffee": 0.15, "yoghurt": 0.15, "chicken": 0.14, "onions": 0.14,
    "pasta": 0.12, "rice": 0.11, "chocolate": 0.11, "tea": 0.1, "crisps": 0.1, "butter": 0.08,
    "flour": 0.08, "beer": 0.08, "wine": 0.08, "soap": 0.07, "sugar": 0.06, "tomato sauce": 0.05,
    "tortillas": 0.05, "biscuits": 0.05, "gin": 0.04, "lemons": 0.04, "tonic": 0.02,
    "salsa": 0.02, "parmesan": 0.02,
}  # fmt: skip
# If a basket holds these items, it gets that one too, with this chance.
PLANTED = (
    (("bread",), "butter", 0.4),
    (("pasta",), "tomato sauce", 0.6),
    (("pasta", "tomato sauce"), "parmesan", 0.45),
    (("gin",), "tonic", 0.75),
    (("tortillas",), "salsa", 0.55),
    (("flour", "eggs"), "sugar", 0.8),
    (("tea",), "biscuits", 0.35),
)


def baskets(n: int = 4_000) -> pd.DataFrame:
    """A row for each item of each basket."""
    random = np.random.default_rng(17)
    held = pd.DataFrame({item: random.random(n) < share for item, share in ITEMS.items()})
    for antecedent, consequent, chance in PLANTED:
        held[consequent] |= held[list(antecedent)].all(axis=1) & (random.random(n) < chance)
    rows, items = np.nonzero(held.to_numpy())
    return pd.DataFrame({"basket": rows + 1, "item": held.columns[items]})


SAMPLES = (
    Sample(
        "baskets",
        "Supermarket baskets",
        "About 4,000 baskets of 30 items, a row for each item, with seven rules planted in them.",
        baskets,
        None,
    ),
)
