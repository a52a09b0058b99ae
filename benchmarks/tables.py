"""Summarising and joining a million rows, beside pandas."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from analytics import join, summarise
from benchmarks.harness import Result, seconds

TARGET = 1 / 1.5
MEASURES = {"paid": ["sum", "mean", "max"], "items": ["sum"], "department": ["distinct"]}
AS_OF = pd.Timestamp("2024-09-30")


def shop(n_orders: int, *, text_keys: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Simulated customers, and ten orders for each on average."""
    random, n = np.random.default_rng(0), n_orders // 10
    ids = pd.Series(random.permutation(n) + 100_000)
    ids = "C" + ids.astype(str) if text_keys else ids
    customers = {
        "id": ids,
        "age": random.integers(18, 90, n),
        "income": random.lognormal(10, 1, n),
        "region": random.choice(["east", "north", "south", "west"], n),
    }
    orders = {
        "id": ids.sample(n_orders, replace=True, random_state=0).array,
        "date": pd.Timestamp("2023-01-01")
        + pd.to_timedelta(random.integers(0, 730, n_orders), "D"),
        "paid": random.lognormal(3, 1, n_orders),
        "items": random.integers(1, 9, n_orders),
        "department": random.choice([f"department {k}" for k in range(12)], n_orders),
    }
    return pd.DataFrame(customers), pd.DataFrame(orders)


def grouped(orders: pd.DataFrame, as_of: pd.Timestamp | None) -> pd.DataFrame:
    rows = orders if as_of is None else orders[orders.date <= as_of]
    return rows.groupby("id").agg(MEASURES | {"department": ["nunique"]})


def run() -> Iterator[Result]:
    for size, n_orders in (("20,000 rows", 20_000), ("a million rows", 1_000_000)):
        for keys in ("numbers", "text"):
            customers, orders = shop(n_orders, text_keys=keys == "text")
            work = {
                "Summarise": (
                    partial(summarise, orders, "id", MEASURES),
                    partial(grouped, orders, None),
                ),
                "Summarise as of a date": (
                    partial(summarise, orders, "id", MEASURES, "date", AS_OF),
                    partial(grouped, orders, AS_OF),
                ),
                "Join, many to one": (
                    partial(join, orders, customers, "id"),
                    partial(orders.merge, customers, "left", "id"),
                ),
                "Join, one to many": (
                    partial(join, customers, orders, "id", multiply=True),
                    partial(customers.merge, orders, "left", "id"),
                ),
            }
            for name, (ours, theirs) in work.items():
                target = TARGET if n_orders == 1_000_000 else None
                peers = {"pandas": seconds(theirs, 1)}
                yield Result(f"{name}, keys of {keys}, {size}", seconds(ours, 1), peers, target)
