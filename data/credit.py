"""Simulated card holders, in three classes of credit risk."""

import numpy as np
import pandas as pd

from data.catalogue import Sample


def credit(rows: int = 2500) -> pd.DataFrame:
    random = np.random.default_rng(23)
    age = random.integers(18, 61, rows)
    income = (random.lognormal(3.0, 0.3, rows) + 0.25 * (age - 18)).round(1)
    marital = np.where(
        random.random(rows) < (50 - age) / 45,
        "single",
        random.choice(["married", "divorced"], rows, p=[0.7, 0.3]),
    )
    children = random.binomial(4, np.where(marital == "single", 0.08, 0.4))
    mortgage = random.random(rows) < 0.35 + income / 100
    loans = random.binomial(3, 0.25 + 0.07 * children)
    log_odds = np.column_stack(
        [
            np.zeros(rows),
            0.4 - 0.08 * income + 0.6 * children + 0.7 * loans + 0.6 * ~mortgage,
            4.4
            - 0.15 * income
            + 0.9 * ~mortgage
            + 1.1 * (age < 26)
            - 1.0 * (marital == "divorced"),
        ]
    )
    risk = (log_odds + random.gumbel(size=(rows, 3))).argmax(axis=1)
    return pd.DataFrame(
        {
            "age": age,
            "income_k": income,
            "sex": random.choice(["f", "m"], rows),
            "marital": marital,
            "children": children,
            "cards": random.poisson(2, rows),
            "paid": random.choice(["monthly", "weekly"], rows),
            "mortgage": np.where(mortgage, "yes", "no"),
            "loans": loans,
            "risk": np.array(["good", "loss", "late payer"])[risk],
        }
    )


SAMPLES = (
    Sample(
        "credit", "Credit risk", "2,500 card holders: good, late-paying or a loss.", credit, "risk"
    ),
)
