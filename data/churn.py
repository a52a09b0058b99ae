"""Simulated phone customers who stay or leave, and others who may also be cut off."""

import numpy as np
import pandas as pd

from data.catalogue import Sample


def leavers(rows: int = 2000, seed: int = 2) -> pd.DataFrame:
    """Customers leave if their tariff does not suit their calls, whichever tariff it is.

    A tree finds that interaction. Logistic regression sees only the steady trends until it is
    given the interaction too, and then it is the better model.
    """
    random = np.random.default_rng(seed)
    calls_abroad = random.random(rows) < 0.35
    international = np.where(
        calls_abroad, random.uniform(10, 60, rows), random.uniform(0, 10, rows)
    )
    tariff = random.choice(["Standard", "International"], rows, p=[0.7, 0.3])
    months, age = random.integers(1, 73, rows), random.integers(18, 85, rows)
    dropped = random.poisson(1.2, rows)
    income = random.uniform(8_000, 100_000, rows).round(-1)
    urge = (
        -2.1
        + 3.0 * (calls_abroad & (tariff == "Standard"))
        + 2.6 * (~calls_abroad & (tariff == "International"))
        + 0.6 * dropped
        - 0.04 * months
        - 0.012 * (age - 50)
    )
    return pd.DataFrame(
        {
            "customer_id": np.arange(1001, 1001 + rows),
            "months_as_customer": months,
            "local_minutes": (1 + random.gamma(1.3, 38, rows)).round(1),
            "long_distance_minutes": random.uniform(0, 30, rows).round(1),
            "international_minutes": international.round(1),
            "dropped_calls": dropped,
            "payment": random.choice(["Card", "Cheque", "Direct debit"], rows, p=[0.55, 0.25, 0.2]),
            "tariff": tariff,
            "age": age,
            "children": random.integers(0, 4, rows),
            "income": np.where(random.random(rows) < 0.025, np.nan, income),
            "churn": np.where(urge + random.logistic(size=rows) > 0, "Left", "Stayed"),
        }
    )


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
        "leavers",
        "Phone leavers",
        "2,000 phone customers, their calls and tariffs, and whether they left.",
        leavers,
        "churn",
    ),
    Sample(
        "churn",
        "Phone churn",
        "1,500 phone customers who stayed, left or were cut off.",
        churn,
        "churn",
    ),
)
