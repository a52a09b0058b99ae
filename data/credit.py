"""Simulated borrowers: card holders in three classes of risk, and loan applicants in two groups."""

import numpy as np
import pandas as pd

from data.catalogue import Sample

DISTRICTS = ["Docks", "Mills", "Centre", "Park", "Heights"]
LIVES_IN = {"A": [0.03, 0.05, 0.22, 0.35, 0.35], "B": [0.45, 0.40, 0.09, 0.03, 0.03]}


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


def applicants(rows: int = 4000) -> pd.DataFrame:
    """Neither group nor district affects default. Savings do, but the lender never recorded them.

    Group B has less saved and earns a little less, so the group, or the district in its place,
    helps a model to guess at the savings.
    """
    random = np.random.default_rng(19)
    is_b = random.random(rows) < 0.35
    homes = {group: random.choice(DISTRICTS, rows, p=shares) for group, shares in LIVES_IN.items()}
    age = random.integers(21, 66, rows)
    income = random.lognormal(3.6 - 0.08 * is_b, 0.35).round(1)
    debt = (100 * random.beta(2.5, 6, rows)).round()
    late = random.poisson(0.7, rows)
    years = random.binomial(age - 18, 0.25)
    savings = random.normal(-1.6 * is_b, 0.6)
    log_odds = -2.2 - 1.6 * (np.log(income) - 3.6) + 0.06 * (debt - 30) + 0.75 * late - savings
    defaults = random.logistic(size=rows) < log_odds - 0.07 * (years - 6)
    return pd.DataFrame(
        {
            "group": np.where(is_b, "B", "A"),
            "district": np.where(is_b, homes["B"], homes["A"]),
            "sex": random.choice(["f", "m"], rows),
            "age": age,
            "income_k": income,
            "debt_percent": debt,
            "late_payments": late,
            "years_in_job": years,
            "default": np.where(defaults, "yes", "no"),
        }
    )


SAMPLES = (
    Sample(
        "credit", "Credit risk", "2,500 card holders: good, late-paying or a loss.", credit, "risk"
    ),
    Sample(
        "applicants",
        "Loan applicants",
        "4,000 borrowers in two invented groups, who mostly live in different districts.",
        applicants,
        "default",
        levels={"late_payments": "continuous"},
    ),
)
