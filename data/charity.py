"""Simulated lapsed donors, with the faults that real mailing lists have."""

import numpy as np
import pandas as pd

from data.catalogue import Sample


def charity(rows: int = 4000) -> pd.DataFrame:
    """`spend` gives `response` away, a zero income or home value is unknown, and gifts are skewed."""
    random = np.random.default_rng(97)
    wealth, loyalty = random.normal(size=(2, rows))
    gifts = 1 + random.poisson(np.exp(1.5 + 0.7 * loyalty))
    average = np.exp(2.5 + 0.25 * wealth - 0.2 * loyalty + random.normal(0, 0.5, rows))
    last = average * np.exp(random.normal(0.1, 0.25, rows))
    months = random.integers(4, 28, rows)
    age = random.normal(59, 15, rows).clip(18, 92).round()
    no_age = random.random(rows) < 0.2
    unmatched = random.random(rows) < 0.22
    status = np.select(
        [gifts >= 12, gifts == 1, gifts == 2, months > 25, months > 22],
        ["Star", "First time", "New", "Inactive", "Lapsing"],
        "Active",
    )
    urge = -0.2 + 0.75 * np.log(gifts) - 0.55 * np.log(average) - 0.06 * months
    responded = urge + 0.25 * wealth - 0.4 * no_age + random.logistic(size=rows) > 0
    income = np.exp(10.8 + 0.3 * wealth + random.normal(0, 0.2, rows))
    home = np.exp(11.9 + 0.45 * wealth + random.normal(0, 0.3, rows))
    spend = last * np.exp(random.normal(0, 0.3, rows))
    return pd.DataFrame(
        {
            "donor_id": np.arange(10_001, 10_001 + rows),
            "gift_count": gifts,
            "average_gift": average.round(2),
            "last_gift": last.round().clip(1),
            "months_since_gift": months,
            "mailings": random.poisson(11 + 0.2 * gifts),
            "status": status,
            "age": np.where(no_age, np.nan, age),
            "sex": random.choice(["F", "M", "U"], rows, p=[0.54, 0.41, 0.05]),
            "home_owner": np.where(wealth + random.normal(size=rows) > -0.2, "Yes", "No"),
            "area_income": np.where(unmatched, 0, income.round(-2)),
            "home_value": np.where(unmatched & (random.random(rows) < 0.3), 0, home.round(-3)),
            "spend": np.where(responded, spend.round().clip(1), np.nan),
            "response": np.where(responded, "Yes", "No"),
        }
    )


SAMPLES = (
    Sample(
        "charity",
        "Charity mailing",
        "4,000 past donors: who answered an appeal, and how much they gave.",
        charity,
        "response",
    ),
)
