"""Simulated births, whose weights the mother's record predicts only loosely."""

import numpy as np
import pandas as pd

from data.catalogue import Sample


def births(rows: int = 600) -> pd.DataFrame:
    random = np.random.default_rng(13)
    age = np.round(16 + random.gamma(4, 2.8, rows)).clip(max=46)
    kilos = np.round(random.lognormal(4.1, 0.18, rows) + 0.25 * (age - 27), 1)
    smokes, hypertension, irritability = random.random((3, rows)) < [[0.3], [0.08], [0.14]]
    early = random.binomial(2, 0.07 + 0.08 * smokes)
    grams = (
        3350
        + 900 * np.log(kilos / 60)
        - 2.2 * (age - 28) ** 2
        - smokes * (280 + 18 * (age - 27))
        - 480 * hypertension
        - 400 * irritability
        - 210 * early
        + random.normal(0, 420, rows)
    ).round()
    return pd.DataFrame(
        {
            "birth_id": np.arange(1, rows + 1),
            "mother_age": age.astype(int),
            "mother_kg": kilos,
            "smokes": np.where(smokes, "yes", "no"),
            "hypertension": np.where(hypertension, "yes", "no"),
            "uterine_irritability": np.where(irritability, "yes", "no"),
            "earlier_premature": early,
            "clinic_visits": random.poisson(np.exp(0.3 + 0.03 * (age - 27) - 0.3 * smokes)),
            "area": random.choice(["city", "rural", "town"], rows, p=[0.5, 0.2, 0.3]),
            "low_weight": np.where(grams < 2500, "yes", "no"),
            "birth_grams": grams,
        }
    )


SAMPLES = (
    Sample(
        "births",
        "Birth weights",
        "600 births: the mother's age, weight and health, and the baby's weight.",
        births,
        "birth_grams",
        unused=("low_weight",),
    ),
)
