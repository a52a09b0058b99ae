"""Simulated shoppers of four kinds, for clustering to find again."""

import numpy as np
import pandas as pd

from data.catalogue import Sample

# Share of shoppers; age, visits a month, basket, share bought on offer; chance of shopping online.
KINDS = {
    "Family": (0.3, 38, 5, 105, 38, 0.3),
    "Top-up": (0.28, 26, 15, 18, 12, 0.1),
    "Bargain": (0.22, 66, 9, 35, 60, 0.05),
    "Premium": (0.2, 57, 2, 190, 6, 0.9),
}


def shoppers(rows: int = 600) -> pd.DataFrame:
    random = np.random.default_rng(16)
    traits = np.array(list(KINDS.values()))
    kind = random.choice(len(KINDS), rows, p=traits[:, 0])
    _, age, visits, basket, offers, online = traits[kind].T
    return pd.DataFrame(
        {
            "shopper_id": np.arange(1, rows + 1),
            "age": random.normal(age, 5, rows).clip(18).round(),
            "visits_a_month": random.normal(visits, 0.5 + visits / 8).clip(1).round(),
            "basket": (basket * random.lognormal(0, 0.13, rows)).round(2),
            "percent_on_offer": random.normal(offers, 2 + offers / 9).clip(0, 100).round(),
            "channel": np.where(random.random(rows) < online, "Online", "In store"),
            "true_kind": np.array(list(KINDS))[kind],
        }
    )


SAMPLES = (
    Sample(
        "shoppers",
        "Supermarket shoppers",
        "600 shoppers of four kinds, for clustering to find.",
        shoppers,
        "true_kind",
    ),
)
