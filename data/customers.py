"""Time until an event: simulated card customers, and a real study of rearrest."""

import numpy as np
import pandas as pd

from data.catalogue import Sample

LONGEST_TENURE = 72  # months since the card was launched


def customers(rows: int = 3_000) -> pd.DataFrame:
    """Age, marriage, fees and complaints act proportionally. A welcome offer does not:
    it holds customers for its twelve months, after which they leave faster."""
    random = np.random.default_rng(7)

    def either(share: float) -> np.ndarray:
        return random.random(rows) < share

    age = np.clip(random.normal(44, 14, rows), 18, 80).round()
    education = np.clip(random.normal(14, 3, rows), 6, 23).round()
    income = np.exp(random.normal(3.7 + 0.01 * (age - 44) + 0.05 * (education - 14), 0.4)).round()
    married, fee, offer, autopay = either(0.5), either(0.25), either(0.35), either(0.4)
    card = random.choice(3, rows, p=[0.5, 0.3, 0.2])
    complaints = random.poisson(0.5, rows)
    risk = np.exp(
        -0.035 * (age - 44)
        + 0.06 * (education - 14)
        - 0.4 * married
        + 0.35 * fee
        + 0.3 * complaints
        - 0.5 * autopay
        + np.array([0, -0.25, -0.5])[card]
    )
    month = np.arange(1, LONGEST_TENURE + 1)
    by_offer = np.where(offer[:, None], np.where(month <= 12, 0.25, 1.6), 1)
    hazard = np.cumsum(0.019 * month**-0.1 * risk[:, None] * by_offer, axis=1)
    leaves = 1 + (hazard < random.exponential(size=rows)[:, None]).sum(axis=1)
    watched = np.minimum(random.integers(1, 85, rows), LONGEST_TENURE)
    return pd.DataFrame(
        {
            "customer_id": np.arange(10_001, 10_001 + rows),
            "gender": np.where(either(0.5), "female", "male"),
            "age": age,
            "education": education,
            "income": np.where(either(0.02), np.nan, income),
            "marital": np.where(married, "married", "unmarried"),
            "household": 1 + married + random.poisson(0.7, rows),
            "region": random.choice(["east", "north", "south", "west"], rows),
            "home": np.where(either(0.6), "owns", "rents"),
            "card": np.array(["basic", "gold", "platinum"])[card],
            "card_fee": np.where(fee, "yes", "no"),
            "welcome_offer": np.where(offer, "yes", "no"),
            "autopay": np.where(autopay, "yes", "no"),
            "paperless": np.where(either(0.45), "yes", "no"),
            "complaints": complaints,
            "monthly_spend": (income * random.gamma(6, 1.5, rows)).round(),
            "tenure": np.minimum(leaves, watched),
            "churn": np.where(leaves <= watched, "yes", "no"),
        }
    )


def rearrests() -> pd.DataFrame:
    from lifelines.datasets import load_rossi

    names = {
        "fin": "financial_aid",
        "wexp": "work_experience",
        "mar": "married",
        "paro": "parole",
        "prio": "prior_convictions",
    }
    return load_rossi().rename(columns=names)


SAMPLES = (
    Sample(
        "customers",
        "Card customers",
        "3,000 customers, the months they have held a card, and whether they gave it up.",
        customers,
        "churn",
        unused=("tenure",),
    ),
    Sample(
        "rearrests",
        "Rearrests",
        "432 people followed for a year after leaving prison, some with financial aid.",
        rearrests,
        "arrest",
        "Rossi, Berk and Lenihan (1980); from lifelines.",
        unused=("week",),
    ),
)
