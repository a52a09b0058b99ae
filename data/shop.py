"""A simulated shop: its customers with their comments, and their orders, now and a month later."""

from functools import cache, partial

import numpy as np
import pandas as pd

from data.catalogue import Sample

OPENED = pd.Timestamp("2023-01-01")
NOW, LATER = pd.Timestamp("2024-12-31"), pd.Timestamp("2025-01-31")
CUSTOMERS = 1_560
TYPICAL_PRICES = {"books": 18, "garden": 42, "kitchen": 35, "sport": 55, "toys": 24}
TOPICS = (
    "the delivery",
    "the packaging",
    "your website",
    "customer service",
    "the quality",
    "my refund",
)
PRAISE = ("was quick and easy", "was excellent", "was better than expected", "is always reliable")
COMPLAINTS = ("was slow again", "was disappointing", "was not good enough", "took far too long")
ENDINGS = ("", "", "Thanks.", "I ordered a gift.", "Second order this year.", "Please send offers.")


@cache
def _simulate() -> tuple[pd.DataFrame, pd.DataFrame]:
    """Each customer orders at a steady rate until leaving, which the unhappy do sooner."""
    random, span = np.random.default_rng(18), (LATER - OPENED).days + 1
    joined = np.sort(random.integers(0, span, CUSTOMERS) * (random.random(CUSTOMERS) < 0.75))
    joined = np.where(joined == 0, random.integers(0, 60, CUSTOMERS), joined)
    age = np.clip(random.normal(43, 14, CUSTOMERS), 18, 85).round().astype(int)
    is_member, is_unhappy = random.random((2, CUSTOMERS)) < [[0.35], [0.3]]
    stay = random.exponential(
        1_100 * np.exp(0.6 * is_member - 1.3 * is_unhappy + 0.015 * (age - 43))
    )
    days_active = np.minimum(stay, span - joined)
    counts = 1 + random.poisson(
        random.gamma(3, 0.0135, CUSTOMERS) * (1 + 0.3 * is_member) * days_active
    )

    who = np.repeat(np.arange(CUSTOMERS), counts)
    is_first = np.append(True, np.diff(who) > 0)
    day = joined[who] + (random.random(len(who)) * days_active[who] * ~is_first).astype(int)
    department = random.choice(list(TYPICAL_PRICES), len(who))
    price = pd.Series(TYPICAL_PRICES)[department].to_numpy() * random.lognormal(0, 0.5, len(who))
    orders = pd.DataFrame(
        {
            "customer_id": 1001 + who,
            "date": OPENED + pd.to_timedelta(day, "D"),
            "department": department,
            "channel": random.choice(["app", "shop", "web"], len(who), p=[0.3, 0.2, 0.5]),
            "paid": price.round(2),
            "returned": (random.random(len(who)) < 0.04 + 0.12 * is_unhappy[who]).astype(int),
        }
    ).sort_values("date", kind="stable", ignore_index=True)
    orders.insert(0, "order_id", 50_001 + orders.index)

    def comment(unhappy: bool) -> str:
        verdicts = (
            COMPLAINTS if random.random() < (0.8 if unhappy else 0.12) else PRAISE for _ in range(2)
        )
        first, second = map(
            "{} {}".format, random.choice(TOPICS, 2, replace=False), map(random.choice, verdicts)
        )
        return f"{first.capitalize()}, and {second}. {random.choice(ENDINGS)}".strip()

    customers = pd.DataFrame(
        {
            "customer_id": 1001 + np.arange(CUSTOMERS),
            "joined": OPENED + pd.to_timedelta(joined, "D"),
            "age": age,
            "region": random.choice(["east", "north", "south", "west"], CUSTOMERS),
            "member": np.where(is_member, "yes", "no"),
            "comment": list(map(comment, is_unhappy)),
            "would_recommend": np.where(
                is_unhappy ^ (random.random(CUSTOMERS) < 0.08), "no", "yes"
            ),
        }
    )
    return customers, orders


def customers(until: pd.Timestamp = NOW) -> pd.DataFrame:
    table = _simulate()[0]
    return table[table.joined <= until].reset_index(drop=True)


def orders(until: pd.Timestamp = NOW) -> pd.DataFrame:
    table = _simulate()[1]
    return table[table.date <= until].reset_index(drop=True)


SAMPLES = (
    Sample(
        "shop_customers",
        "Shop customers",
        "A shop's customers at the end of 2024, each with a comment made on joining.",
        customers,
        "would_recommend",
    ),
    Sample(
        "shop_orders",
        "Shop orders",
        "The same customers' orders in 2023 and 2024, to summarise and join to them.",
        orders,
        "returned",
        unused=("customer_id",),
    ),
    Sample(
        "shop_customers_later",
        "Shop customers, a month on",
        "The shop's customers at the end of January 2025, to score.",
        partial(customers, LATER),
        "would_recommend",
    ),
    Sample(
        "shop_orders_later",
        "Shop orders, a month on",
        "The shop's orders up to the end of January 2025, to score.",
        partial(orders, LATER),
        "returned",
        unused=("customer_id",),
    ),
)
