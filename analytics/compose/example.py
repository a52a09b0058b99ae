"""A small simulated table that every method can fit, for the warm-up and the contract tests."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from analytics.base.method import Method

INPUTS = ["age", "income", "visits", "region", "member"]
TARGETS = {"flag": "left", "classes": "plan", "number": "spend"}


def example_frame(rows: int = 240, seed: int = 0) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    age, income = random.normal(size=(2, rows))
    region = random.choice(["east", "north", "south", "west"], rows)
    signal = 1.5 * age - income + 1.5 * (region == "north")
    month = np.arange(rows)
    return pd.DataFrame(
        {
            "age": 45 + 12 * age,
            "income": np.where(random.random(rows) < 0.04, np.nan, 50 + 10 * income),
            "visits": random.poisson(np.exp(1.2 + 0.3 * age)),
            "region": region,
            "member": random.choice(["no", "yes"], rows),
            "months": np.ceil(random.exponential(24 * np.exp(-0.4 * signal))),
            "sales": 100 + month + 15 * np.sin(month * np.pi / 6) + random.normal(0, 3, rows),
            "left": np.where(signal + random.logistic(size=rows) > 0.8, "yes", "no"),
            "plan": np.array(["basic", "plus", "top"])[
                np.digitize(signal + random.normal(size=rows), [-0.6, 1.3])
            ],
            "spend": 100 + 10 * signal + random.normal(0, 8, rows),
        }
    )


def example_arguments(method: type[Method]) -> Iterator[dict[str, Any]]:
    """Arguments for `fit`: one set for each kind of target that the method takes."""
    for kind in method.targets or ("",):
        yield {"target": TARGETS.get(kind), "inputs": INPUTS} | method.example
