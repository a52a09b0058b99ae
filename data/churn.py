"""Simulated phone customers who stay, leave, or are cut off."""

import numpy as np
import pandas as pd

from data.catalogue import Sample


def churn(rows: int = 1500, seed: int = 11) -> pd.DataFrame:
    """One dominant split (hardly any calls), then interactions that a straight line misses."""
    random = np.random.default_rng(seed)
    dormant = random.random(rows) < 0.11
    local = np.where(dormant, random.uniform(0.5, 5, rows), 5 + random.gamma(1.3, 38, rows))
    long_distance = random.uniform(0, 30, rows) * np.where(dormant, 0.4, 1)
    international = np.where(
        ~dormant & (random.random(rows) < 0.25), random.uniform(0.5, 10, rows), 0
    )
    age, sex = random.integers(18, 85, rows), random.choice(["F", "M"], rows)
    tariff = random.choice(["Standard", "International"], rows, p=[0.7, 0.3])
    income = random.uniform(8_000, 100_000, rows).round(-1)
    dropped = random.poisson(0.3, rows)
    urge = (
        -2.7
        + 4.2 * ((international > 2) & (tariff == "Standard"))
        + 4.0 * ((sex == "F") & (age > 30) & (long_distance > 12))
        + 2.6 * ((age < 30) & (income < 50_000))
        + 0.6 * dropped
    )
    status = np.where(urge + random.logistic(size=rows) > 0, "Left", "Stayed")
    return pd.DataFrame(
        {
            "customer_id": np.arange(1001, 1001 + rows),
            "local_minutes": local.round(1),
            "long_distance_minutes": long_distance.round(1),
            "international_minutes": international.round(1),
            "dropped_calls": dropped,
            "payment": random.choice(["Card", "Cheque", "Direct debit"], rows, p=[0.55, 0.25, 0.2]),
            "tariff": tariff,
            "age": age,
            "sex": sex,
            "children": random.integers(0, 4, rows),
            "income": np.where(random.random(rows) < 0.025, np.nan, income),
            "car_owner": random.choice(["No", "Yes"], rows),
            "churn": np.where(
                random.random(rows) < np.where(dormant, 0.82, 0.012), "Cut off", status
            ),
        }
    )


SAMPLES = (
    Sample(
        "churn",
        "Phone churn",
        "1,500 phone customers who stayed, left or were cut off.",
        churn,
        "churn",
    ),
)
