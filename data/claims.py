"""Simulated hospital claims, with three inflated ones planted among them."""

import numpy as np
import pandas as pd

from data.catalogue import Sample

PLANTED = [40, 158, 245]


def claims(rows: int = 300) -> pd.DataFrame:
    random = np.random.default_rng(5)
    severity = random.choice(3, rows, p=[0.55, 0.33, 0.12])
    age = random.integers(20, 86, rows)
    days = 1 + random.poisson(0.9 + 0.6 * severity)
    claim = 3100 + 850 * days + 420 * severity - 14 * age + random.normal(0, 750, rows)
    claim[PLANTED] += [5200, 6900, 4600]
    return pd.DataFrame(
        {
            "claim_id": np.arange(1, rows + 1),
            "age": age,
            "severity": severity,
            "days_in_hospital": days,
            "claim": claim.round(),
        }
    )


SAMPLES = (
    Sample(
        "claims",
        "Hospital claims",
        "300 insurance claims, a few of them inflated.",
        claims,
        "claim",
    ),
)
